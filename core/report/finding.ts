import type { Family } from '../basics/names.ts';
import type { ObjectRef } from '../cluster/host-info.ts';
import type { Severity } from '../cluster/statement.ts';

/** A finding as a report shows it. */
export interface Finding {
  id: string;
  code: string;
  severity: Severity;
  /** A muted finding counts as info. This holds the severity that it would have. */
  muted?: { reason: string; until?: string; severity: Severity };
  scope: 'cluster' | 'tenant';
  namespace?: string;
  /** The Kubernetes objects involved, for a host. */
  objects?: ObjectRef[];
  /** In a dual-stack cluster, the address families in which the fault was found. */
  families?: Family[];
  nodes: string[];
  names: string[];
  summary: string;
  evidence: string[];
  fix: string;
  /** They run as pasted, and those that only look come first. A finding from an earlier release has none. */
  commands?: string[];
  runbook: string;
  since: string;
  /** When a probe last showed the fault. A finding stays open until fresh success clears it. */
  confirmedAt: string;
}

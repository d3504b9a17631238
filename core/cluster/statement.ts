import type { Family } from '../basics/names.ts';
import type { HostSource, ObjectRef } from './host-info.ts';

export type Severity = 'critical' | 'warning' | 'info';

/** What a user reads. */
export interface Statement {
  severity: Severity;
  /** Tells apart findings of one code, such as two search domains. Most codes have only one. */
  subject?: string;
  families?: Family[];
  nodes?: string[];
  names?: string[];
  /** The evidence points at these nodes equally, so an earlier and narrower blame among them stands. */
  tied?: boolean;
  /** It may stand only on a cached answer, which has this long to live. */
  cachedForMs?: number;
  /** Set for one team's host or Service; such a finding does not change the cluster's status. */
  tenant?: {
    namespace?: string;
    objects?: ObjectRef[];
    /** How its objects were muted. It applies once they are deleted, while the finding has yet to clear. */
    mute?: HostSource['mute'];
  };
  summary: string;
  evidence: string[];
  fix: string;
  /** Each is built with `command`, and runs on the user's own machine. Those that only look come first. */
  commands?: string[];
}

export interface NotChecked {
  /** What is not known. */
  check: string;
  reason: string;
  nodes: string[];
  names: string[];
}

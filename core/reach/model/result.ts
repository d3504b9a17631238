// The answer of POST /api/v1/reach, and what each hop adds to it.
import type { NotChecked } from '../../cluster/statement.ts';
import type { Status } from '../../report/answer.ts';
import type { Finding } from '../../report/finding.ts';
import type { CallerFacts } from './facts.ts';
import type { Measurement } from './measurement.ts';

export type HopName =
  | 'name'
  | 'service'
  | 'endpoints'
  | 'egress-policy'
  | 'ingress-policy'
  | 'pod-network'
  | 'service-rules'
  | 'network'
  | 'backends'
  | 'tls'
  | 'http';

export interface Hop {
  name: HopName;
  /** `unknown` keeps the path from being called reached. `not-checked` does not. */
  state: 'ok' | 'broken' | 'unknown' | 'not-checked';
  /** Unset for a hop that was not checked. */
  basis?: 'measured' | 'derived';
  /** Where it was measured, or what it was derived from. It follows the word "from". */
  from?: string;
  summary: string;
  /** Further lines, such as one for each backend. */
  details?: string[];
}

export interface HopVerdict {
  hop: Hop;
  /** Of the broken hops, only the first one's are given. Findings at `info` are always given. */
  findings?: Finding[];
  notChecked?: NotChecked[];
  notes?: string[];
}

export interface Path {
  measurement: Measurement;
  /** Unset at the route and on the page. */
  facts?: CallerFacts;
}

/** Undefined where the path has no such hop. */
export type HopJudge = (path: Path) => HopVerdict | undefined;

export interface Reach {
  generatedAt: string;
  status: Status;
  /** The verdict in one sentence. */
  summary: string;
  hops: Hop[];
  findings: Finding[];
  notChecked: NotChecked[];
  notes: string[];
  measurement: Measurement;
}

import type { RunningSweep } from '../../../core/loop/sweeps.ts';
import type { Report } from '../../../core/report/report.ts';
import type { EndedFinding } from '../../../core/report/stored-state.ts';
import type { HostsView } from '../hosts.ts';
import type { NetworkView } from '../network.ts';

export interface Data {
  report: Report;
  history: EndedFinding[];
  network: NetworkView;
  hosts: HostsView;
}

export type Link = { kind: 'connecting' | 'live' | 'locked' } | { kind: 'cut'; reason: string };

export type Sweep =
  | { kind: 'idle' }
  | { kind: 'running'; progress?: RunningSweep }
  | { kind: 'done'; id: string; report: Report; name: string }
  | { kind: 'failed'; reason: string };

export interface State {
  link: Link;
  data?: Data;
  /** When a new report last came, on the browser's clock, which need not agree with the aggregator's. */
  freshAt: number;
  search: { nodes: string; hosts: string; findings: string };
  sweep: Sweep;
}

// The aggregator makes a report twice a second.
const STALE_AFTER_MS = 15_000;

export const isStale = ({ freshAt }: State): boolean => Date.now() - freshAt > STALE_AFTER_MS;

export const isPaused = ({ notChecked }: Report): boolean => notChecked.some(({ check }) => check === 'everything');

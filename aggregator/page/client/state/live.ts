// What the page knows of the cluster, and how each answer from the aggregator changes that.
import type { Timeline } from '../../../../core/cluster/happenings.ts';
import type { Report } from '../../../../core/report/report.ts';
import type { EndedFinding } from '../../../../core/report/stored-state.ts';
import type { HostsView } from '../../hosts.ts';
import type { NetworkView } from '../../network.ts';

export interface Data {
  report: Report;
  history: EndedFinding[];
  timeline: Timeline;
  network: NetworkView;
  hosts: HostsView;
}

export type Link =
  { kind: 'connecting' | 'live' } | { kind: 'locked'; tokenRefused: boolean } | { kind: 'lost'; reason: string };

/** How one refresh ended. It has data only if it succeeded. */
export interface Answer {
  link: Link;
  data?: Data;
}

export interface Live {
  link: Link;
  /** The last that came, which stays on show while the link is lost. */
  data?: Data;
  /** When a new report last came, on the browser's clock, which need not agree with the aggregator's. */
  freshAt: number;
  /** The report's age when the last refresh ended, so that a tab that wakes is not called stale before it has asked. */
  ageMs: number;
}

export const CONNECTING: Live = { link: { kind: 'connecting' }, freshAt: 0, ageMs: 0 };

// The aggregator makes a report twice a second.
const STALE_AFTER_MS = 15_000;

export function withAnswer(live: Live, { link, data = live.data }: Answer, now: number): Live {
  const freshAt = data?.report.generatedAt === live.data?.report.generatedAt ? live.freshAt : now;
  return { link, data, freshAt, ageMs: now - freshAt };
}

export const isStale = ({ ageMs }: Live): boolean => ageMs > STALE_AFTER_MS;

export const isPaused = ({ notChecked }: Report): boolean => notChecked.some(({ check }) => check === 'everything');

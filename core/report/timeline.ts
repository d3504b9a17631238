// Findings, blips and changes in one order, for the command and the page.
import type { Blip, Change } from '../cluster/happenings.ts';
import type { Finding } from './finding.ts';

/** A finding that is still open has no `until`. */
export type DatedFinding = Finding & { until?: string };

export interface History {
  findings: DatedFinding[];
  blips: Blip[];
  changes: Change[];
}

export type HistoryEvent = { at: string } & ({ finding: DatedFinding } | { blip: Blip } | { change: Change });

/** The oldest comes first. */
export function eventsOf({ findings, blips, changes }: History): HistoryEvent[] {
  return [
    ...changes.map((change) => ({ at: change.at, change })),
    ...blips.map((blip) => ({ at: blip.since, blip })),
    ...findings.map((finding) => ({ at: finding.since, finding })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

/** Keeps what went on at or after that time. */
export function historySince<Whole extends History>(history: Whole, sinceMs: number): Whole {
  const isIn = (time?: string): boolean => time === undefined || Date.parse(time) >= sinceMs;
  return {
    ...history,
    findings: history.findings.filter(({ until }) => isIn(until)),
    blips: history.blips.filter(({ until }) => isIn(until)),
    changes: history.changes.filter(({ at }) => isIn(at)),
  };
}

import { memoized } from '../../core/basics/collections.ts';
import { canRun } from '../../core/evidence/runnable.ts';
import { lastSampledAt, type Series } from '../../core/evidence/series.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { failureOf } from '../../core/readings/base/confirm.ts';

/** Worst first. `suspect` is a failure that is partial or not yet confirmed; `unknown` has no fresh result. */
const HEALTHS = ['failing', 'suspect', 'unknown', 'ok'] as const;

export type Health = (typeof HEALTHS)[number];
export type Tally = Record<Health, number>;

// A probe that is this late no longer speaks for the present.
const LATE_ROUNDS = 6;

export function healthOf(series: Series, { snapshot, topology }: Assessment): Health {
  const failure = failureOf(series, snapshot, topology);
  if (failure) return failure.state === 'bad' ? 'failing' : 'suspect';
  const passedAt = series.failures === 0 ? lastSampledAt(series) : undefined;
  if (passedAt === undefined || !canRun(series.probe, topology)) return 'unknown';
  return snapshot.now - passedAt > (series.everyMs ?? 0) + LATE_ROUNDS * snapshot.settings.roundMs ? 'unknown' : 'ok';
}

export const isWorse = (a: Health, b: Health): boolean => HEALTHS.indexOf(a) < HEALTHS.indexOf(b);

export function byHealth(a: { health: Health }, b: { health: Health }): number {
  return HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health);
}

export const emptyTally = (): Tally => ({ failing: 0, suspect: 0, unknown: 0, ok: 0 });

export function tallyOf(items: { health: Health }[]): Tally {
  const tally = emptyTally();
  for (const { health } of items) tally[health]++;
  return tally;
}

const { compare } = new Intl.Collator('en', { numeric: true });
const sorted = memoized((items: { name: string }[]) => items.toSorted((a, b) => compare(a.name, b.name)));

/** Puts node2 before node10. That is slow, so it is done once for each list of the inventory. */
export const inNameOrder = <T extends { name: string }>(items: T[]): T[] => sorted(items) as T[];

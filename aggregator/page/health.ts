import { canRun } from '../../core/evidence/runnable.ts';
import type { Series } from '../../core/evidence/series.ts';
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
  const last = series.samples.at(-1);
  if (!last || last.fault || !canRun(series.probe, topology)) return 'unknown';
  return snapshot.now - last.at > (series.everyMs ?? 0) + LATE_ROUNDS * snapshot.settings.roundMs ? 'unknown' : 'ok';
}

export function byHealth(a: { health: Health }, b: { health: Health }): number {
  return HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health);
}

export function tallyOf(items: { health: Health }[]): Tally {
  const tally = { failing: 0, suspect: 0, unknown: 0, ok: 0 };
  for (const { health } of items) tally[health]++;
  return tally;
}

/** Puts node2 before node10. */
export const byName: (a: string, b: string) => number = new Intl.Collator('en', { numeric: true }).compare;

// Judges loss from bursts, on enough samples that a lost packet or a short outage proves nothing.
import { greatest } from '../basics/collections.ts';
import type { Sample } from '../evidence/series.ts';
import { burstOf } from '../kinds/traits.ts';
import { type Burstable, NOTABLE_LOSS } from '../probes/burst.ts';
import { type Check, canRun, type View } from './view.ts';

export interface Count {
  runs: number;
  lost: number;
}

export interface Loss extends Count {
  /** `dead`: nothing gets through. `unknown`: more bursts have been asked for. */
  state: 'clean' | 'lossy' | 'dead' | 'unknown' | 'untested';
}

const BURSTS_COUNTED = 6;
const COUNTED_FOR_ROUNDS = 8;
const FRESH_FOR_ROUNDS = 3;
// With 0.1% of packets lost, fewer than one pair of bursts in 100,000 loses this many.
const LEAST_LOST = 6;
// Loss that is still in doubt after so many bursts is too slight to report.
const BURSTS_TO_DECIDE = 4;
// A path stands out from its controls where it loses this many times their share.
const CONTRAST = 5;
// Below this share, a control needs two bursts to be known as better.
const OBVIOUS_LOSS = 0.2;
const CONTROL_RUNS = 100;

export const rateOf = ({ runs, lost }: Count): number => (runs > 0 ? lost / runs : 0);
const countOf = ({ more }: Sample): Count => more?.burst ?? { runs: 0, lost: 0 };

export function total(counts: Count[]): Count {
  return counts.reduce((sum, { runs, lost }) => ({ runs: sum.runs + runs, lost: sum.lost + lost }), {
    runs: 0,
    lost: 0,
  });
}

/** Oldest first. */
function judgeBursts(all: Count[]): Loss {
  const isDead = ({ runs, lost }: Count): boolean => lost === runs;
  const isNotable = (count: Count): boolean => rateOf(count) > NOTABLE_LOSS;
  const last = all.at(-1);
  if (!last) return { state: 'unknown', runs: 0, lost: 0 };
  if (isDead(last)) return { state: 'dead', ...total(all.slice(all.findLastIndex((each) => !isDead(each)) + 1)) };

  // What was far worse than all that followed belongs to a fault that has ended.
  const hasEnded = (count: Count, index: number): boolean =>
    isDead(count) ||
    (count !== last &&
      count.lost >= LEAST_LOST &&
      all.slice(index + 1).every((later) => rateOf(later) * CONTRAST < rateOf(count)));
  // Loss that returns after two clean bursts is a new fault. Counted with the old one, it would pass for slight loss.
  const isBack = (count: Count, index: number): boolean =>
    index >= 2 &&
    isNotable(count) &&
    !all.slice(index - 2, index).some(isNotable) &&
    all.some(({ lost }) => lost >= LEAST_LOST);
  const bursts = all.slice(Math.max(all.findLastIndex(hasEnded) + 1, all.findLastIndex(isBack)));
  const sinceOnset = bursts.slice(Math.max(0, bursts.findIndex(isNotable)));
  const sum = total(sinceOnset);
  if (bursts.slice(-3).filter(isNotable).length >= 2 && sum.lost >= LEAST_LOST && isNotable(sum))
    return { state: 'lossy', ...sum };
  if (bursts.slice(-2).some(isNotable) && sinceOnset.length < BURSTS_TO_DECIDE) return { state: 'unknown', ...sum };
  // Loss that has ended is no part of the present rate.
  const ended = !bursts.slice(-2).some(isNotable);
  return { state: 'clean', ...total(ended ? bursts.slice(bursts.findLastIndex(isNotable) + 1) : bursts) };
}

/** Asks for bursts until the path is known to be clean, and again once that is old or the probe has failed since. */
export function measure(view: View, probe: Burstable | undefined, leastRuns = 0): Loss {
  const burst = probe && burstOf(probe);
  if (!burst || !canRun(burst, view.topology)) return { state: 'untested', runs: 0, lost: 0 };
  const roundsSince = (at: number): number => (view.now - at) / view.settings.roundMs;
  const samples = (view.peek(burst)?.samples ?? [])
    .filter(({ at, more }) => more?.burst && roundsSince(at) < COUNTED_FOR_ROUNDS)
    .slice(-BURSTS_COUNTED);
  const loss = judgeBursts(samples.map(countOf));
  const lastAt = greatest(samples.map(({ at }) => at));
  const isOld = roundsSince(lastAt) > FRESH_FOR_ROUNDS;
  const { lastFailedAt = 0, lastOkAt = 0 } = view.peek(probe) ?? {};
  const outdated =
    loss.state === 'clean'
      ? lastFailedAt > lastAt || loss.runs < leastRuns
      : loss.state === 'dead'
        ? lastOkAt > lastAt
        : isOld;
  // The probe's own runs show when a dead path is back.
  const isSettled =
    loss.state === 'clean' ? !isOld : loss.state === 'dead' && roundsSince(lastAt) < FRESH_FOR_ROUNDS - 1;
  if (outdated || !isSettled) view.look(burst);
  return outdated ? { ...loss, state: 'unknown' } : loss;
}

export interface Comparison {
  /** `works`: the subject loses packets and the controls do not. */
  check: Check;
  subject: Loss;
  controls: Count;
}

/** Whether the loss is the subject's own, and not that of something that it shares with its controls. */
export function compareLoss(view: View, probe: Burstable, controls: (Burstable | undefined)[]): Comparison {
  const subject = measure(view, probe);
  const leastRuns = rateOf(subject) >= OBVIOUS_LOSS ? 0 : CONTROL_RUNS;
  const losses =
    subject.state === 'clean' || subject.lost === 0 ? [] : controls.map((each) => measure(view, each, leastRuns));
  const states = [subject, ...losses].map(({ state }) => state);
  const result = (check: Check): Comparison => ({ check, subject, controls: total(losses) });
  if (states.includes('untested') || controls.length === 0) return result('untested');
  if (subject.state === 'clean' || losses.some(({ state }) => state === 'lossy' || state === 'dead'))
    return result('fails');
  if (states.includes('unknown')) return result('unknown');
  return result(rateOf(subject) >= CONTRAST * rateOf(total(losses)) ? 'works' : 'fails');
}

/** "31 of 300 lost (10%)". */
export function describeLoss(counts: Count[]): string {
  const sum = total(counts);
  return `${sum.lost} of ${sum.runs} lost${sum.lost > 0 ? ` (${percent(sum)})` : ''}`;
}

export function percent(count: Count): string {
  const share = rateOf(count) * 100;
  return `${Number(share.toFixed(share < 10 ? 1 : 0))}%`;
}

/** Goes before "queries". */
export function howMany(counts: Count[]): string {
  const sum = total(counts);
  return sum.lost === sum.runs ? 'all' : `about ${percent(sum)} of`;
}

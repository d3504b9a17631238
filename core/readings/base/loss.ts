// Judges loss from bursts, on enough samples that a lost packet or a short outage proves nothing.
import { greatest } from '../../basics/collections.ts';
import { canRun } from '../../evidence/runnable.ts';
import { type Burstable, burstOf, isWatchedForLoss, NOTABLE_LOSS } from '../../kinds/index.ts';
import { isLapse } from './failures.ts';
import { isBad, isGood, isUnknown, type Reading, type State } from './reading.ts';
import { ask, type Failure, peek, roundsSince, type Scene, SERIES } from './scene.ts';

export interface Count {
  runs: number;
  lost: number;
}

/** It is bad where the path is lossy, and also where it is dead. */
export type Loss = Reading & Count;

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
// Where one path answers nothing, this many runs show that it is dead, and that its controls are not.
const RUNS_IN_OUTAGE = { own: 20, control: 10 };
const LAPSES_EXAMINED = 4;

export const rateOf = ({ runs, lost }: Count): number => (runs > 0 ? lost / runs : 0);
const lostAll = ({ runs, lost }: Count): boolean => lost === runs;
const isNotable = (count: Count): boolean => rateOf(count) > NOTABLE_LOSS;
export const isDead = (loss: Loss): boolean => isBad(loss) && lostAll(loss);
export const isLossy = (loss: Loss): boolean => isBad(loss) && !lostAll(loss);

/** Adds the counts up into one reading. */
export function lossOver(counts: Count[], state: State = 'bad'): Loss {
  const sum = (key: keyof Count): number => counts.reduce((total, count) => total + count[key], 0);
  const [runs, lost] = [sum('runs'), sum('lost')];
  return { state, runs, lost, line: () => `${lost} of ${runs} lost${lost > 0 ? ` (${percent({ runs, lost })})` : ''}` };
}

/** The bursts come oldest first. */
function judgeBursts(all: Count[]): Loss {
  const last = all.at(-1);
  if (!last) return lossOver([], 'unknown');
  if (lostAll(last)) return lossOver(all.slice(all.findLastIndex((each) => !lostAll(each)) + 1));

  // A burst that was far worse than all that followed it belongs to a fault that has ended.
  const hasEnded = (count: Count, index: number): boolean =>
    lostAll(count) ||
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
  const sum = lossOver(sinceOnset);
  if (bursts.slice(-3).filter(isNotable).length >= 2 && sum.lost >= LEAST_LOST && isNotable(sum)) return sum;
  const goesOn = bursts.slice(-2).some(isNotable);
  if (goesOn && sinceOnset.length < BURSTS_TO_DECIDE) return { ...sum, state: 'unknown' };
  // Loss that has ended is no part of the present rate.
  return lossOver(goesOn ? bursts : bursts.slice(bursts.findLastIndex(isNotable) + 1), 'good');
}

/**
 * Does the path lose packets? This asks for bursts until it is known to be clean, and again once that is out of date.
 * They have only `fewRuns` for as long as each has lost all or nothing.
 */
export function loss(scene: Scene, probe: Burstable | undefined, leastRuns = 0, fewRuns?: number): Loss {
  const burst = probe && burstOf(probe);
  if (!probe || !burst || !canRun(burst, scene.topology)) return lossOver([], 'untestable');
  const samples = (peek(scene, burst)?.samples ?? [])
    .filter(({ at, more }) => more?.burst && roundsSince(scene, at) < COUNTED_FOR_ROUNDS)
    .slice(-BURSTS_COUNTED);
  const counts = samples.flatMap(({ more }) => more?.burst ?? []);
  const judged = judgeBursts(counts);
  const lastAt = greatest(samples.map(({ at }) => at));
  const age = roundsSince(scene, lastAt);
  const { lastFailedAt = 0, lastOkAt = 0 } = peek(scene, probe) ?? {};
  // The probe's own runs show when a clean path has begun to fail, and when a dead one is back.
  const [isOutdated, isSettled] = isGood(judged)
    ? [lastFailedAt > lastAt || judged.runs < leastRuns, age <= FRESH_FOR_ROUNDS]
    : isDead(judged)
      ? [lastOkAt > lastAt, age < FRESH_FOR_ROUNDS - 1]
      : [age > FRESH_FOR_ROUNDS, false];
  const isPlain = counts.every((count) => count.lost === 0 || lostAll(count));
  if (isOutdated || !isSettled) ask(scene, isPlain ? burstOf(probe, fewRuns) : burst);
  return isOutdated ? { ...judged, state: 'unknown' } : judged;
}

/** Whether bursts have been asked for on the failure's path lately. */
export const isBeingMeasured = (scene: Scene, { probe }: Failure): boolean =>
  isWatchedForLoss(probe) && peek(scene, burstOf(probe)) !== undefined;

/** Under a fault that comes and goes, a control's bursts can all fall between the episodes. Its single runs do not. */
function failsBetweenBursts(scene: Scene, probe: Burstable | undefined): boolean {
  const recent =
    (probe && peek(scene, probe)?.samples.filter(({ at }) => roundsSince(scene, at) < FRESH_FOR_ROUNDS)) ?? [];
  return recent.some(({ fault }, index) => fault && recent[index + 1]?.fault);
}

/** Does the path lose packets that its controls do not? Loss that it shares with them is not its own, and reads good. */
export function ownLoss(scene: Scene, probe: Burstable, others: (Burstable | undefined)[]): Loss & { controls: Loss } {
  const keepsFailing = (peek(scene, probe)?.failures ?? 0) > 1;
  const own = loss(scene, probe, 0, keepsFailing ? RUNS_IN_OUTAGE.own : undefined);
  const fewRuns = isDead(own) ? RUNS_IN_OUTAGE.control : undefined;
  const leastRuns = rateOf(own) >= OBVIOUS_LOSS ? 0 : CONTROL_RUNS;
  const losses = isGood(own) || own.lost === 0 ? [] : others.map((each) => loss(scene, each, leastRuns, fewRuns));
  const controls = lossOver(losses, 'good');
  const states = [own, ...losses].map(({ state }) => state);
  if (states.includes('untestable') || others.length === 0) return { ...own, controls, state: 'untestable' };
  if (isGood(own) || losses.some(isBad)) return { ...own, controls, state: 'good' };
  const isInDoubt = states.includes('unknown') || others.some((each) => failsBetweenBursts(scene, each));
  if (isInDoubt) return { ...own, controls, state: 'unknown' };
  return { ...own, controls, state: rateOf(own) >= CONTRAST * rateOf(controls) ? 'bad' : 'good' };
}

/** The loss on a few of the paths that fail now and then. Those left out lost no more than a packet, as far as is known. */
export function flickering(scene: Scene): Map<Failure, Loss> {
  const losses = new Map<Failure, Loss>();
  for (const failure of scene.failures) {
    if (losses.size >= LAPSES_EXAMINED) break;
    const { lastOkAt, samples, failures } = failure[SERIES];
    const failedBefore = lastOkAt !== undefined && samples.slice(0, -failures).some(({ fault }) => fault);
    const mayBePartial = isLapse(failure) || (failedBefore && !isBad(failure));
    const measured = mayBePartial && isWatchedForLoss(failure.probe) && loss(scene, failure.probe);
    if (measured && (isLossy(measured) || isUnknown(measured))) losses.set(failure, measured);
  }
  return losses;
}

export function percent(count: Count): string {
  const share = rateOf(count) * 100;
  return `${Number(share.toFixed(share < 10 ? 1 : 0))}%`;
}

/** Goes before "queries". */
export const howMany = (count: Count): string => (lostAll(count) ? 'all' : `about ${percent(count)} of`);

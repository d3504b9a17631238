// What a sweep has yet to run. It looks only at the front of the line, so that a turn is short in any cluster.

import type { Steps } from '../basics/steps.ts';
import { canRun } from '../evidence/runnable.ts';
import type { EvidenceStore } from '../evidence/store.ts';
import { burstOf, isWatchedForLoss, leavesCluster, sameTarget } from '../kinds/traits.ts';
import type { SweepRequest } from '../plan/focus.ts';
import { SCREENING_RUNS } from '../probes/burst.ts';
import type { Group } from '../probes/groups.ts';
import { isSparse, type Probe } from '../probes/probe.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Lender } from './lender.ts';
import type { Situation } from './world.ts';

const GROUPS_PER_TURN = 4000;
const REQUIRED_PER_TURN = 3000;
const EXAMINED_PER_TURN = 8000;
const EXAMINED_AT_ONCE = 500;
const OPTIONAL_PER_TURN = 600;
// All the paths of 20 nodes, and about what the budget lets start at once. Continuous probing watches the rest.
const MAX_SCREENS = 120;

export interface Turn {
  /** Those that may start, if they are not running. */
  next: Probe[];
  /** How many are still waited for. */
  outstanding: number;
}

export interface SweepQueue {
  setPlan(groups: readonly Group[]): void;
  /** Once `late` and done with the rest, it gives up on the optional probes that the budget has not reached. */
  turn(situation: Situation, late: boolean): Steps<Turn>;
}

/** Hears of each probe that joins the store, and may say whether the sweep has to run it. */
export type Admit = (probe: Probe) => 'required' | 'optional' | undefined;

/** Short bursts, since one run of each probe would miss partial loss. The nodes that were asked about go first. */
function screensOf(groups: readonly Group[], { nodes }: SweepRequest): Probe[] {
  const asked = new Set(nodes);
  const first: Probe[] = [];
  const rest: Probe[] = [];
  for (const group of groups) {
    if (asked.size === 0 && rest.length >= MAX_SCREENS) break;
    for (const { probe } of group) {
      if (!isWatchedForLoss(probe) || (probe.kind === 'dns' && probe.server.role === 'replica')) continue;
      const line = asked.has(probe.node) || ('peer' in probe && asked.has(probe.peer)) ? first : rest;
      if (line.length < MAX_SCREENS) line.push(burstOf(probe, SCREENING_RUNS));
    }
  }
  return [...first, ...rest].slice(0, MAX_SCREENS);
}

export function createSweepQueue(
  store: EvidenceStore,
  dispatcher: Dispatcher,
  request: SweepRequest,
  { suspects, lend }: Lender,
  admit?: Admit,
): SweepQueue {
  let groups: readonly Group[] = [];
  let admitted = 0;
  let isAdmitted = true;
  let required: Probe[] = [];
  let optional: Probe[] = [];
  let screens: Probe[] = [];
  let started: Probe[] = [];
  let underWay: Probe[] = [];

  return {
    setPlan(planned) {
      const isSuspect = (group: Group): boolean => suspects.has(group[0]?.probe.node ?? '');
      groups =
        suspects.size > 0 ? planned.filter(isSuspect).concat(planned.filter((each) => !isSuspect(each))) : planned;
      isAdmitted = false;
      screens = screensOf(groups, request);
    },
    *turn({ topology, settings }, late) {
      if (!isAdmitted) {
        admitted = Math.min(groups.length, admitted + GROUPS_PER_TURN);
        isAdmitted = admitted === groups.length;
        for (const each of (yield* store.setPlan(groups.slice(0, admitted))).flat()) {
          const need = admit?.(each.probe) ?? (each.rotating || isSparse(each, settings) ? 'optional' : 'required');
          (need === 'optional' ? optional : required).push(each.probe);
        }
        yield;
      }
      const lacksResult = (probe: Probe): boolean =>
        !store.series.get(probe.id)?.samples.length && canRun(probe, topology);
      // A probe that has been replaced in the plan runs as it now is.
      const stillDue = (line: Probe[]): Probe[] =>
        line.flatMap(({ id }) => store.series.get(id)?.probe ?? []).filter(lacksResult);
      const isRunning = ({ id }: Probe): boolean => dispatcher.isRunning(id);
      const isReplaced = (probe: Probe): boolean => !sameTarget(store.series.get(probe.id)?.probe ?? probe, probe);
      // The result of a probe that changed while it ran is void. It has had its turn, so it is not given up.
      required = underWay.filter((probe) => !isRunning(probe) && isReplaced(probe)).concat(required);
      underWay = started.filter(isRunning);
      const front: Probe[] = [];
      let examined = 0;
      for (; front.length < REQUIRED_PER_TURN && examined < EXAMINED_PER_TURN; examined += EXAMINED_AT_ONCE) {
        const due = stillDue(required.slice(examined, examined + EXAMINED_AT_ONCE));
        front.push(...due.filter((probe) => isRunning(probe) || !lend(probe)));
      }
      required = front.concat(required.slice(examined));
      screens = screens.filter(lacksResult);

      const givesUp = late && isAdmitted && required.every(isRunning);
      // What the budget refuses goes to the back, and does not hold up probes that draw on another.
      const extra = givesUp ? [] : stillDue(optional.slice(0, OPTIONAL_PER_TURN));
      optional = givesUp ? [] : optional.slice(OPTIONAL_PER_TURN).concat(extra);
      started = [...new Set([...underWay, ...extra, ...(givesUp ? [] : screens)])];
      const optionals = givesUp ? started.length : Math.max(optional.length + screens.length, started.length);
      // The upstream's budget is small. Behind a large cluster's optional probes, these would wait until the deadline.
      const [scarce, plenty] = [front.filter(leavesCluster), front.filter((probe) => !leavesCluster(probe))];
      return {
        next: [...scarce, ...extra, ...plenty, ...(givesUp ? [] : screens)],
        outstanding: required.length + optionals + (groups.length - admitted),
      };
    },
  };
}

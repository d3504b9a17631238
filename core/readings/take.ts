// Turns a snapshot of samples into the scene that the causes read, and applies the disturbances.
import { createMemo } from '../basics/memo.ts';
import { atOnce, type Steps, visit } from '../basics/steps.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Probe } from '../kinds/index.ts';
import type { Topology } from '../topology/topology.ts';
import { findFailures } from './base/confirm.ts';
import { isLapse } from './base/failures.ts';
import { rehearse, without } from './base/narrow.ts';
import { isBad } from './base/reading.ts';
import { ask, type Failure, LAST, LEDGER, roundsSince, type Scene } from './base/scene.ts';
import type { Verdict } from './base/verdict.ts';
import type { Basis } from './disturbances/disturbance.ts';
import { DISTURBANCES } from './disturbances/list.ts';
import { findClosedUdp, NO_CLOSED_UDP } from './network/closed-udp.ts';

export interface Readings {
  scene: Scene;
  /** What the disturbances say of the failures that are not in the scene. */
  setAside: Verdict[];
  /** Gives a cause's verdicts, or what the disturbances make of them. */
  holdBack(verdicts: Verdict[], basis: Basis): Verdict[];
  /** The first `askedFor` are those that readings asked for. The rest are plain repeats of the failures. */
  followUps(impossible: Set<string>): Steps<{ wanted: Probe[]; askedFor: number }>;
}

// With more confirmed failures than this, those that the plan itself has just run are not repeated.
const MANY_FAILURES = 2000;
const JUST_RUN_ROUNDS = 2;

export const takeReadings = (...given: Parameters<typeof takeReadingsInSteps>): Readings =>
  atOnce(takeReadingsInSteps(...given));

export function* takeReadingsInSteps(snapshot: Snapshot & { isPast?: true }, topology: Topology): Steps<Readings> {
  const { settings: given, inventory, agents, precedents, ...evidence } = snapshot;
  // An air gap is judged alike, whether or not the config declares it.
  const settings = precedents?.outsideNames === 'unforwarded' ? { ...given, outsideName: null } : given;
  const wanted = new Map<string, Probe>();
  const unclaimed = {
    held: [],
    explained: [],
    blamed: new Set<string>(),
    isRehearsal: false,
    closedUdp: NO_CLOSED_UDP,
  };
  const ledger = { ...evidence, ...unclaimed, planned: evidence.index.planned, wanted, shared: createMemo() };
  const failures = yield* findFailures(snapshot, topology);
  let scene: Scene = { settings, inventory, agents, precedents, topology, failures, [LEDGER]: ledger };
  ledger.closedUdp = findClosedUdp(scene);
  let setAside: Verdict[] = [];
  for (const { voids } of DISTURBANCES) {
    if (!voids) continue;
    yield;
    rehearse(scene, voids);
    const verdicts = voids(scene);
    setAside = setAside.concat(verdicts);
    if (verdicts.some(({ claims }) => claims.length > 0)) scene = without(scene, [verdicts]);
  }
  return {
    scene,
    setAside,
    holdBack: (verdicts, basis) =>
      DISTURBANCES.reduce(
        (all, { holdsBack }) =>
          holdsBack && all[0] ? all.flatMap((each) => holdsBack(scene, each, basis) ?? each) : all,
        verdicts,
      ),
    *followUps(impossible) {
      const askedFor = wanted.size;
      const isWide = failures.filter(isBad).length > MANY_FAILURES;
      const isKnown = (failure: Failure): boolean =>
        isWide && isBad(failure) && roundsSince(scene, failure[LAST].at) < JUST_RUN_ROUNDS;
      // Repeating a failure confirms it, and keeps a rotating probe pinned until it passes.
      yield* visit(failures, (failure) => {
        if (!isLapse(failure) && !isKnown(failure) && !impossible.has(failure.probe.id)) ask(scene, failure.probe);
      });
      return { wanted: [...wanted.values()], askedFor };
    },
  };
}

import { distinct } from '../basics/collections.ts';
import { createMemo } from '../basics/memo.ts';
import { atOnce, type Steps } from '../basics/steps.ts';
import type { NotChecked, Statement } from '../cluster/statement.ts';
import { commandsFor } from '../commands/usual.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Probe } from '../kinds/index.ts';
import { rehearse, without } from '../readings/base/narrow.ts';
import { type Failure, isWaiting, type Present, type Scene, type Verdict } from '../readings/index.ts';
import { takeReadingsInSteps } from '../readings/take.ts';
import { buildTopology, type Topology } from '../topology/topology.ts';
import { CAUSES, type OrderedCause } from './catalogue.ts';
import { verdictsOf } from './families.ts';

export interface Conclusion extends Statement {
  cause: OrderedCause;
  /** Stays the same while the nodes that it covers change. */
  id: string;
  claims: Failure[];
}

export interface Diagnosis {
  conclusions: Conclusion[];
  /** Failures that still need a repeat or a follow-up before anything can be said. */
  undecided: Failure[];
  /** Some cause is gathering evidence that no failure stands for. */
  awaiting: boolean;
  /** The codes of the causes whose proven fault a disturbance holds back. */
  withheld: Set<string>;
  /** The ids of the probes that this cluster never lets pass. */
  impossible: Set<string>;
  /** The failures that are listed as not checked, and so are no sign of a fault. */
  expected: Failure[];
  /** The failures that a disturbance holds back, or voids beyond their first seconds. */
  disturbed: Failure[];
  notChecked: NotChecked[];
  /** The first `askedFor` are those that readings asked for. The rest are plain repeats of the failures. */
  wanted: Probe[];
  askedFor: number;
}

// Every cut begins as a node that may be down, until its agents have found another way to report.
const FIRST_DOUBT_ROUNDS = 2;

function concluded(cause: OrderedCause, verdict: Present, { inventory }: Snapshot, topology: Topology): Conclusion {
  const commands = commandsFor(cause.code, { inventory, topology, statement: verdict });
  return { ...verdict, commands, cause, id: verdict.subject ? `${cause.code}/${verdict.subject}` : cause.code };
}

/** A pure function of its snapshot. `topology` follows from that, and is passed only to save work. */
export const diagnose = (...given: Parameters<typeof diagnoseInSteps>): Diagnosis => atOnce(diagnoseInSteps(...given));

/** The samples must hold still until the last step. */
export function* diagnoseInSteps(
  snapshot: Snapshot,
  topology: Topology = buildTopology(snapshot.inventory, snapshot.agents),
  causes: readonly OrderedCause[] = CAUSES,
): Steps<Diagnosis> {
  const { scene: whole, setAside, holdBack, followUps } = yield* takeReadingsInSteps(snapshot, topology);
  const given: { cause: OrderedCause; verdicts: Verdict[] }[] = [];
  const conclusions: Conclusion[] = [];
  const heldBack: Verdict[] = [];
  const memo = createMemo();
  function sceneAfter(codes: Pick<Set<string>, 'has'>): Scene {
    const earlier = given.filter(({ cause }) => codes.has(cause.code));
    const [key, taken] = [earlier.map(({ cause }) => cause.code).join(), earlier.map(({ verdicts }) => verdicts)];
    return memo.one({ key, inputs: [], make: () => without(whole, taken) });
  }

  for (const cause of causes) {
    const { basis = 'probes' } = cause;
    yield;
    const scene = sceneAfter(cause.yieldsTo);
    yield;
    if (basis !== 'leftovers') rehearse(scene, (wider) => verdictsOf(cause, wider));
    yield;
    const own = verdictsOf(cause, scene);
    const verdicts = holdBack(own, basis);
    heldBack.push(...own.filter((verdict) => !verdicts.includes(verdict)));
    if (verdicts.length > 0) given.push({ cause, verdicts });
    for (const verdict of verdicts)
      if (verdict.state === 'present') conclusions.push(concluded(cause, verdict, snapshot, topology));
  }

  yield;
  const all = [...setAside, ...given.flatMap(({ verdicts }) => verdicts)];
  const having = (state: Verdict['state']) => (verdict: Verdict) => verdict.state === state;
  const neverPass = all.filter(having('impossible')).flatMap(({ claims }) => claims);
  const impossible = new Set(neverPass.map(({ probe }) => probe.id));
  const doubtedSince = snapshot.now - FIRST_DOUBT_ROUNDS * snapshot.settings.roundMs;
  const unclaimed = sceneAfter({ has: () => true }).failures;
  yield;
  return {
    conclusions,
    undecided: distinct([...all.filter(isWaiting).flatMap(({ claims }) => claims), ...unclaimed]),
    awaiting: all.some(having('awaited')),
    withheld: new Set(given.flatMap(({ cause, verdicts }) => (verdicts.some(having('withheld')) ? cause.code : []))),
    impossible,
    expected: all.flatMap((verdict) => ('note' in verdict && verdict.note ? verdict.claims : [])),
    disturbed: [
      ...setAside.flatMap(({ claims }) => claims.filter(({ since }) => since < doubtedSince)),
      ...heldBack.flatMap(({ claims }) => claims),
    ],
    notChecked: all.flatMap((verdict) => ('note' in verdict && verdict.note) || []),
    ...(yield* followUps(impossible)),
  };
}

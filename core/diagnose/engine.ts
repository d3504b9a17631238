import type { NotChecked, Statement } from '../cluster/statement.ts';
import type { Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { runsOf } from '../probes/burst.ts';
import type { Probe } from '../probes/probe.ts';
import { buildTopology, type Topology } from '../topology/topology.ts';
import { isCatchingUp, nodesThatOnlySeemDown } from './api-return.ts';
import { CAUSES } from './catalogue.ts';
import type { Cause } from './cause.ts';
import { EXCUSES } from './excuses.ts';
import { createView, type Failure, type View } from './view.ts';

export interface Conclusion extends Statement {
  cause: Cause;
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
  /** The codes of the causes that hold back a fault which they have proven. */
  withheld: Set<string>;
  /** The ids of the probes that this cluster never lets pass. */
  excusedForGood: Set<string>;
  notChecked: NotChecked[];
  /** Those that causes asked for, then plain repeats of the failures. */
  wanted: Probe[];
  askedFor: number;
}

const LEFT_OUT =
  'The API server has just come back, and Kubernetes calls these running nodes NotReady. Verdicts wait for them, for two minutes at most.';

/** A pure function of its snapshot. `topology` follows from that, and is passed only to save work. */
export function diagnose(
  snapshot: Snapshot,
  topology: Topology = buildTopology(snapshot.inventory, snapshot.agents),
): Diagnosis {
  const wanted = new Map<string, Probe>();
  const explained = new Set<Series>();
  const blamed = new Set<string>();
  let view: View = { ...createView(snapshot, topology, wanted), explained, blamed };
  const { failures } = view;
  const excusedForGood = new Set<string>();
  // Bursts cost too much to be sent on the chance that they will be needed.
  const lookEarly: View['look'] = (probe) => (runsOf(probe) ? view.peek(probe) : view.look(probe));
  let awaiting = false;
  const withheld = new Set<string>();

  // With running nodes left out, the blame would fall on whichever remain.
  const leftOut = isCatchingUp(snapshot) ? nodesThatOnlySeemDown(snapshot) : [];

  const conclusions: Conclusion[] = [];
  const undecided: Failure[][] = [];
  const notChecked: NotChecked[] = [];
  if (leftOut.length > 0) notChecked.push({ check: 'new faults', reason: LEFT_OUT, nodes: leftOut, names: [] });
  for (const cause of [...EXCUSES, ...CAUSES]) {
    // It may get these too, so its follow-ups start now and not after another's have ended.
    const held = undecided.flat();
    if (held.length > 0 && !cause.lastResort)
      cause.diagnose({ ...view, look: lookEarly, failures: [...view.failures, ...held] });

    const claimed = new Set<Failure>();
    for (const verdict of cause.diagnose(view)) {
      for (const failure of verdict.claims) claimed.add(failure);
      if (verdict.state === 'present') {
        for (const { series } of verdict.claims) explained.add(series);
        for (const node of verdict.nodes ?? []) blamed.add(node);
      }
      if (verdict.state === 'pending' && verdict.awaited) awaiting = true;
      if (verdict.state === 'pending' && verdict.withheld) withheld.add(cause.code);
      if (verdict.state === 'excused' && verdict.forGood)
        for (const { probe } of verdict.claims) excusedForGood.add(probe.id);
      if (verdict.state === 'pending') undecided.push(verdict.claims);
      else if (verdict.state === 'excused') notChecked.push(...(verdict.note ? [verdict.note] : []));
      else if (leftOut.length > 0 && verdict.severity !== 'info' && !cause.fromInventory) withheld.add(cause.code);
      else
        conclusions.push({ ...verdict, cause, id: verdict.subject ? `${cause.code}/${verdict.subject}` : cause.code });
    }
    if (claimed.size > 0) view = { ...view, failures: view.failures.filter((failure) => !claimed.has(failure)) };
  }
  const askedFor = wanted.size;
  // Repeating a failure confirms it, and keeps a rotating probe pinned until it passes.
  for (const { probe, lapsed } of failures) if (!lapsed && !excusedForGood.has(probe.id)) view.look(probe);
  return {
    conclusions,
    undecided: [...undecided.flat(), ...view.failures],
    awaiting,
    withheld,
    askedFor,
    excusedForGood,
    notChecked,
    wanted: [...wanted.values()],
  };
}

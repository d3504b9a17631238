import { atOnce, type Steps } from '../basics/steps.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Plan } from '../plan/plan.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import type { ServiceDirectory } from '../services/facts.ts';
import type { Topology } from '../topology/topology.ts';

type Gathered = Pick<Snapshot, 'series' | 'index' | 'precedents'>;

/** What is so at one moment, evidence aside, and what follows from that. */
export interface Situation extends Omit<Snapshot, keyof Gathered | 'sweep' | 'suspectServices'> {
  topology: Topology;
  /** The same object until something in it may have changed. */
  plan: Plan;
}

/** What continuous probing and sweeps need from outside. */
export interface World {
  situation(): Situation;
  /** What continuous probing has found, where there is any. */
  steady?(): Gathered;
  /** Unset where there is no cluster to ask. */
  services?: ServiceDirectory;
  /** Runs a probe once. Undefined where nothing was learnt. Never rejects. */
  run(probe: Probe): Promise<Outcome | undefined>;
  /** The same, for a probe that sends nothing and costs nothing. This only saves work. */
  knownAtOnce?(probe: Probe): Outcome | undefined;
  sleep(ms: number): Promise<void>;
  /** Runs long work so that other work gets in between its steps. Unset where there is no other work. */
  inSlices?<T>(steps: Steps<T>): Promise<T>;
}

export const inTurns = <T>({ inSlices }: World, steps: Steps<T>): T | Promise<T> => (inSlices ?? atOnce)(steps);

export function snapshotOf(
  { topology, plan, ...situation }: Situation,
  { series, index, precedents }: Gathered,
  sweep: boolean,
): Snapshot {
  return { ...situation, series, index, precedents, sweep };
}

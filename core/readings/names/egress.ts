// Whether pods on other nodes get out of the cluster while those on one node do not.
import { canRun } from '../../evidence/runnable.ts';
import type { DnsProbe } from '../../kinds/index.ts';
import { poolOf } from '../../topology/topology.ts';
import { tally } from '../base/confirm.ts';
import { control } from '../base/path.ts';
import { anyOf, type Reading } from '../base/reading.ts';
import { type Failure, isPassing, LEDGER, planned, type Scene, SERIES } from '../base/scene.ts';

const NODES_ASKED = 3;

/** Only nodes of the same pool count. Where none gets out, this asks for nothing, since that may be so for good. */
export function egressElsewhere(scene: Scene, failure: Failure<DnsProbe>): Reading {
  const { topology, settings } = scene;
  const pool = poolOf(topology, settings, failure.probe.node);
  const others = planned(scene, 'dns egress').filter(
    ({ probe }) => probe.id !== failure.probe.id && poolOf(topology, settings, probe.node) === pool,
  );
  const passing = others.filter((series) => isPassing(series) && canRun(series.probe, topology));
  // All of a sweep's results are recent, in whichever order its probes began.
  const recent = passing.find(({ lastOkAt = 0 }) => scene[LEDGER].sweep || lastOkAt >= failure.since);
  if (recent) return control(scene, recent.probe, failure);

  // In a large cluster, old successes would turn into failures one by one. A few failures are enough to go by.
  const failing = others.filter(({ failures }) => failures > 0).slice(0, NODES_ASKED);
  const untried = others.filter(({ samples, probe }) => samples.length === 0 && canRun(probe, topology));
  const toAsk = failing.length < NODES_ASKED ? [...passing, ...untried].slice(0, NODES_ASKED) : [];
  if (toAsk.length > 0) return anyOf(toAsk.map(({ probe }) => control(scene, probe, failure)));
  const line = (): string => tally(failing.map((series) => ({ since: failure.since, [SERIES]: series })));
  return { state: failing.length > 0 ? 'bad' : 'untestable', line };
}

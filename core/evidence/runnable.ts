import { isLocal, levelOf } from '../kinds/traits.ts';
import type { Probe } from '../probes/probe.ts';
import { memberAt, type Topology } from '../topology/topology.ts';

export function canRun(probe: Probe, topology: Topology): boolean {
  if (isLocal(probe)) return true;
  const member = memberAt(topology, probe.node, probe.network);
  return member?.reporting === true && levelOf(probe) <= (member.state?.facts.probeLevel ?? 0);
}

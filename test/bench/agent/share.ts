// One agent's share of a plan from the real planner, with every address moved to loopback.
import { groupBy } from '../../../core/basics/collections.ts';
import { agentId } from '../../../core/cluster/origin.ts';
import { isPacedCentrally, timeoutOf } from '../../../core/kinds/traits.ts';
import type { AgentProbe, PlannedProbe } from '../../../core/probes/probe.ts';
import { isSparse } from '../../../core/probes/probe.ts';
import { encodeProbe } from '../../../core/wire/wire.ts';
import type { Probe } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { createModel } from '../../model/model.ts';
import { LOOPBACK } from './rig.ts';

export interface Share {
  probes: Probe[];
  roundMs: number;
  rotationGapMs: number;
}

type Assigned = PlannedProbe & { probe: AgentProbe };

/** For each network, that of the agent with the most runs a second. There are two Services a node. */
export async function busiestShares(nodes: number): Promise<Record<'pod' | 'host', Share>> {
  const model = createModel({ nodes, services: 2 * nodes });
  await model.advance(1);
  const { plan, settings } = model.world.situation();
  const assigned = plan.groups.flat().filter((each): each is Assigned => !isPacedCentrally(each.probe));
  const shares = [...groupBy(assigned, ({ probe }) => agentId(probe)).values()];
  const rate = (share: Assigned[]): number => share.reduce((sum, { everyMs }) => sum + 1 / everyMs, 0);

  function busiest(network: string): Share {
    const own = shares.filter(([first]) => first?.probe.network === network);
    const probes = own
      .reduce((best, share) => (rate(share) > rate(best) ? share : best))
      .map((planned, index) => {
        const { probe, everyMs, rotating } = planned;
        const firstRunWithinMs = isSparse(planned, settings) ? everyMs : 0;
        const timeoutMs = timeoutOf(probe, settings);
        return encodeProbe(probe, { id: index + 1, timeoutMs, everyMs, rotating, firstRunWithinMs });
      });
    return { probes, roundMs: settings.roundMs, rotationGapMs: plan.rotationGapMs };
  }

  return { pod: busiest('pod'), host: busiest('host') };
}

/** Echoes and HTTP requests go to the agent itself, which so pays for answering as many as it sends. */
export function onLoopback(probes: Probe[], dnsPort: number, own: { echo: number; health: number }): Probe[] {
  return probes.map((probe) => {
    if (probe.kind.case === 'host' || probe.kind.case === 'target') throw new Error('That probe would leave loopback.');
    const speaksHttp = probe.kind.case === 'health' || probe.kind.case === 'reload';
    const port = probe.kind.case === 'echo' ? own.echo : speaksHttp ? own.health : dnsPort;
    return { ...probe, address: probe.address && LOOPBACK, port };
  });
}

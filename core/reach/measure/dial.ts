import { plain } from '../../basics/text.ts';
import type { Origin } from '../../cluster/origin.ts';
import { connectProbe } from '../../kinds/connect.ts';
import { REACH_LEVEL, reachProbe } from '../../kinds/reach.ts';
import type { World } from '../../loop/world.ts';
import { memberAt } from '../../topology/topology.ts';
import type { Dial, Protocol, ReachBackend } from '../model/measurement.ts';
import { whyForbidden, whyNotTried } from './may-try.ts';

/** In timeouts. At the default that is 1.2 s, in which the kernel repeats a lost SYN once. */
const WAIT = 0.6;

/** Every address that a caller or a tenant's object gave passes through here, and so through the guard. */
export async function dial(
  world: World,
  { node, network }: Origin,
  { address, port, pod }: Pick<ReachBackend, 'address' | 'port' | 'pod'>,
  protocol: Protocol,
): Promise<Dial> {
  const from = { node, network };
  const situation = world.situation();
  const connectTimeoutMs = Math.round(WAIT * situation.settings.timeoutMs);
  const probe = reachProbe(from, { address, port, transport: protocol === 'UDP' ? 'udp' : 'tcp', connectTimeoutMs });
  const level = memberAt(situation.topology, node, network)?.state?.facts.probeLevel ?? 0;
  // An older agent can still make a TCP handshake.
  const byConnect = protocol === 'TCP' && level < REACH_LEVEL;
  const refusal = (byConnect ? whyForbidden : whyNotTried)(probe, situation, pod ? [address] : []);
  if (refusal) return { from, address, port, detail: refusal };

  const outcome = await world.run(byConnect ? connectProbe(from, { ...from, address, port }, 'ingress') : probe);
  if (!outcome) return { from, address, port, detail: 'the agent gave no result' };
  const { ending, rttMs: ms, detail } = outcome;
  return { from, address, port, ending, ms, detail: detail && plain(detail) };
}

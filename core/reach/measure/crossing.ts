// Tries the way to a backend's node between whydns's own agents, where no tenant's policy or program has a say.
import { familyOf } from '../../basics/names.ts';
import type { Origin } from '../../cluster/origin.ts';
import { echoProbe, fullSizeProbe } from '../../kinds/echo.ts';
import type { World } from '../../loop/world.ts';
import type { Peer, Probe } from '../../probes/probe.ts';
import { memberAt } from '../../topology/topology.ts';
import type { Crossing } from '../model/measurement.ts';
import type { Diagnosis } from './diagnosis.ts';
import { dial } from './dial.ts';
import type { Place } from './locate.ts';

/** In timeouts. Some networks pass no UDP between nodes, and a healthy path must not wait for that. */
const SMALL_ECHO_WAIT = 0.25;

/** The agent on the backend's node and network, by its address in the backend's family. */
export function agentBeside(world: World, { node, onHost, address }: Place): Peer | undefined {
  const { topology } = world.situation();
  const inFamily = familyOf(address) === topology.family ? topology : (topology.secondFamily ?? topology);
  return memberAt(inFamily, node, onHost ? 'host' : 'pod')?.echo;
}

export async function isEchoed(world: World, probe: Probe): Promise<boolean | undefined> {
  const outcome = await world.run(probe);
  return outcome && outcome.ending === 'answered';
}

async function passesFullSize(
  world: World,
  diagnosis: Diagnosis,
  from: Origin,
  peer: Peer,
): Promise<boolean | undefined> {
  const { topology, settings } = world.situation();
  const bytes = Math.min(
    ...[from, peer].map(({ node, network }) => memberAt(topology, node, network)?.state?.facts.mtu ?? 0),
  );
  if (from.network !== 'pod' || peer.network !== 'pod' || bytes === 0) return undefined;
  const small = isEchoed(world, echoProbe(from, peer, 'udp'));
  if (!(await Promise.race([small, world.sleep(SMALL_ECHO_WAIT * settings.timeoutMs)]))) return undefined;
  // Two are sent, so that one lost packet neither counts nor makes the caller wait.
  const twice = [0, 1].map(() => isEchoed(world, fullSizeProbe(from, peer, bytes)));
  const firstAnswer = Promise.race(twice).then(async (answered) => answered || (await twice[0]) || twice[1]);
  return diagnosis.watch(firstAnswer);
}

/** `reached` says whether the backends there answered. If so, only the size of packets is left to doubt. */
export async function measureCrossing(
  world: World,
  diagnosis: Diagnosis,
  from: Origin,
  place: Place & { node: string },
  reached: Promise<boolean>,
): Promise<Crossing> {
  const { node, port, address } = place;
  const crossing = { node, family: familyOf(address) };
  const peer = agentBeside(world, place);
  if (!peer) return crossing;
  const open = isEchoed(world, echoProbe(from, peer, 'tcp'));
  // A node's own ports are rightly behind a firewall.
  const samePort = place.onHost ? undefined : dial(world, from, { address: peer.address, port }, 'TCP');
  const fullSize = passesFullSize(world, diagnosis, from, peer);
  const host = place.onHost ? undefined : agentBeside(world, { ...place, onHost: true });
  const hosts = host && isEchoed(world, echoProbe({ ...from, network: 'host' }, host, 'tcp'));
  const contrast = Promise.all([open, samePort]);
  await diagnosis.watch(Promise.race([contrast, reached.then<unknown>((yes) => yes || contrast)]));
  if (await reached) return { ...crossing, fullSize: await fullSize };
  const ending = (await samePort)?.ending;
  return {
    ...crossing,
    open: await open,
    hosts: (await open) === false ? await hosts : undefined,
    samePort: ending && (ending === 'refused' || ending === 'answered'),
    fullSize: await fullSize,
  };
}

// Tries the Service's addresses, its backends and the ways to their nodes, all at once.
import { groupBy } from '../../basics/collections.ts';
import { familyOf } from '../../basics/names.ts';
import type { Origin } from '../../cluster/origin.ts';
import { echoProbe } from '../../kinds/echo.ts';
import { proxyHealthProbe } from '../../kinds/health.ts';
import { judge } from '../../kinds/traits.ts';
import type { World } from '../../loop/world.ts';
import { memberAt } from '../../topology/topology.ts';
import { isAnswered } from '../model/dials.ts';
import { type Dial, isProxied, type Measurement, type Protocol, type ReachBackend } from '../model/measurement.ts';
import { agentBeside, isEchoed, measureCrossing } from './crossing.ts';
import type { Diagnosis } from './diagnosis.ts';
import { dial } from './dial.ts';
import type { Located, Place } from './locate.ts';

/** A stale rule takes only its share of the connections, so it shows only in several. */
const FRONT_DIALS_PER_BACKEND = 4;
const MAX_FRONT_DIALS = 12;
const MAX_FRONT_ADDRESSES = 2;
/** In timeouts. The Service proxy follows a change within about a second. */
const PROXY_LAG = 0.5;

export type Survey = Pick<Measurement, 'fronts' | 'backends' | 'crossings' | 'proxyHealthy'>;

export interface Surveyor {
  world: World;
  diagnosis: Diagnosis;
  agent: Origin;
}

/** One after the other, so that a program with a short queue of connections drops none. */
async function dialFronts({ world, agent }: Surveyor, { destination, protocol, places }: Located): Promise<Dial[]> {
  const { way, addresses, port, backendCount } = destination;
  if (!isProxied(way) || places.length === 0 || port === undefined) return [];
  const times = Math.min(MAX_FRONT_DIALS, FRONT_DIALS_PER_BACKEND * backendCount);
  async function repeat(address: string): Promise<Dial[]> {
    const dials: Dial[] = [];
    while (dials.length < times) {
      const latest = await dial(world, agent, { address, port: port ?? 0 }, protocol);
      dials.push(latest);
      if (latest.ending !== 'answered' && latest.ending !== 'refused') break;
    }
    return dials;
  }
  return (await Promise.all(addresses.slice(0, MAX_FRONT_ADDRESSES).map(repeat))).flat();
}

async function dialControl(world: World, place: Place, protocol: Protocol): Promise<Dial | undefined> {
  const from = memberAt(world.situation().topology, place.node, 'host');
  if (!from) return undefined;
  const first = await dial(world, from, place, protocol);
  if (first.ending !== 'timeout' || protocol === 'UDP') return first;
  // Silence blames the backend only if it lasts, and if the node does reach another of its pods.
  const neighbour = place.onHost ? undefined : agentBeside(world, place);
  const [second, reachesPods] = await Promise.all([
    dial(world, from, place, protocol),
    neighbour && isEchoed(world, echoProbe(from, neighbour, 'tcp')),
  ]);
  if (reachesPods !== false) return second;
  return { ...second, ending: undefined, detail: "that node does not reach whydns's own pod either" };
}

async function dialBackend(surveyor: Surveyor, place: Place, protocol: Protocol): Promise<ReachBackend> {
  const { world, agent } = surveyor;
  const direct = await dial(world, agent, place, protocol);
  if (isAnswered(direct)) return { ...place, direct };
  if (place.node) return { ...place, direct, control: await dialControl(world, place, protocol) };
  if (direct.ending !== 'timeout' || protocol === 'UDP') return { ...place, direct };
  // Outside the cluster there is no control, so silence must last, and the pods' way out is in doubt.
  void surveyor.diagnosis.fresh();
  return { ...place, direct: await dial(world, agent, place, protocol) };
}

async function isProxyHealthy({ world, agent }: Surveyor): Promise<boolean | undefined> {
  const probe = proxyHealthProbe({ node: agent.node, network: 'host' });
  const outcome = await world.run(probe);
  // Where the network plugin replaces kube-proxy, nothing listens there.
  return outcome?.more?.httpStatus || outcome?.more?.connected ? judge(probe, outcome) === undefined : undefined;
}

export async function survey(surveyor: Surveyor, located: Located): Promise<Survey> {
  const { world, diagnosis, agent } = surveyor;
  const dialled = located.places.map((place) => ({ place, backend: dialBackend(surveyor, place, located.protocol) }));
  const byWay = groupBy(dialled, ({ place }) => `${place.node} ${familyOf(place.address)}`);
  const crossed = [...byWay.values()].flatMap((group) => {
    const place = group[0]?.place;
    if (!place?.node || place.node === agent.node) return [];
    const reached = Promise.all(group.map(({ backend }) => backend)).then((all) =>
      all.every(({ direct }) => isAnswered(direct)),
    );
    return measureCrossing(world, diagnosis, agent, { ...place, node: place.node }, reached);
  });
  const [backends, first] = await Promise.all([
    Promise.all(dialled.map(({ backend }) => backend)),
    dialFronts(surveyor, located),
  ]);

  let fronts = first;
  if (!fronts.every(isAnswered) && backends.every(({ direct }) => isAnswered(direct))) {
    void diagnosis.fresh();
    await world.sleep(PROXY_LAG * world.situation().settings.timeoutMs);
    const second = await dialFronts(surveyor, located);
    fronts = second.every(isAnswered) ? second : [...first, ...second];
  }
  const proxyHealthy = fronts.every(isAnswered) ? undefined : await isProxyHealthy(surveyor);
  return { fronts, backends, crossings: await Promise.all(crossed), proxyHealthy };
}

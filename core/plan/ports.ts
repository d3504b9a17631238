// Whether the ports that Services and webhooks use are open. They are tried on pod agents, never on a tenant's pods.

import { addTo, distinct } from '../basics/collections.ts';
import type { Steps } from '../basics/steps.ts';
import { podDialProbe, portProbe } from '../kinds/index.ts';
import type { Group } from '../probes/groups.ts';
import { chooseDials, choosePorts } from '../topology/ports.ts';
import { memberAt, poolOf } from '../topology/topology.ts';
import { type Context, every, isLarge, roundsWithin } from './context.ts';

/** How many ports are tried on every node, and the rounds between two runs. */
export const PER_NODE = { small: { ports: 8, rounds: 4 }, large: { ports: 1, rounds: 12 } };
/** Cluster-wide, for the tries of each port on the nodes of its own pods. */
const AT_BACKENDS_PER_ROUND = 40;
/** These come out of the same five calls a round as the dials of kubelets. */
const DIALS_PER_ROUND = 2;
const LEAST_DIAL_ROUNDS = 2;

/** Evenly spaced, so that a closed range is likely to hold one. A node keeps its ports while others come and go. */
function spreadFor(node: string, ports: number[], wanted: number): number[] {
  if (ports.length <= wanted) return ports;
  const offset = [...node].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % ports.length, 0);
  const indexOf = (turn: number): number => (offset + Math.floor((turn * ports.length) / wanted)) % ports.length;
  return distinct(Array.from({ length: wanted }, (_, turn) => ports[indexOf(turn)]));
}

/** Each node is tried on a few ports, and each port on a few nodes, so the work is their sum and not their product. */
export function* planServicePorts(context: Context): Steps<Group[]> {
  const { topology, settings, rings, askers, memo } = context;
  const { tried } = choosePorts(context);
  const ports = tried.map(({ port }) => port);
  const share = PER_NODE[isLarge(context) ? 'large' : 'small'];
  const hosted = new Map<string, number[]>();
  for (const { port, nodes } of tried) for (const node of nodes) addTo(hosted, node, port);
  const hostedRounds = Math.max(
    PER_NODE.small.rounds,
    roundsWithin(AT_BACKENDS_PER_ROUND, [...hosted.values()].flat().length),
  );
  const portsKey = ports.join();

  return yield* memo.eachInSteps('service ports', ports.length > 0 ? askers.pod : [], ({ node }) => {
    const to = memberAt(topology, node, 'pod')?.echo;
    const pool = poolOf(topology, settings, node);
    const [from] = rings.pod.after(node, 1, (other) => poolOf(topology, settings, other.node) === pool);
    if (!to || !from) return undefined;
    const own = hosted.get(node) ?? [];
    const probes = (some: number[]) => some.map((port) => portProbe(from, to, port));
    function make(): Group {
      const spread = spreadFor(node, ports, share.ports);
      return [
        ...every(share.rounds, probes(spread), settings),
        ...every(hostedRounds, probes(own.filter((port) => !spread.includes(port))), settings),
      ];
    }
    return { key: node, inputs: [from.node, to.address, portsKey, own.join(), hostedRounds], make };
  });
}

export function* planWebhooks(context: Context): Steps<Group[]> {
  const dials = chooseDials(context);
  const rounds = Math.max(LEAST_DIAL_ROUNDS, Math.ceil(dials.length / DIALS_PER_ROUND));
  return yield* context.memo.eachInSteps('webhooks', dials, ({ node, pod, port }) => ({
    key: `${node} ${port}`,
    inputs: [pod, rounds],
    make: () => every(rounds, [podDialProbe(node, pod, port)], context.settings, true),
  }));
}

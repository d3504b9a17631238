// Whether a port passes between two pods. A closed port of a pod agent refuses, and a filtered one is silent.
import type { Origin } from '../../cluster/origin.ts';
import { type ConnectProbe, type DnsServer, type EchoProbe, portProbe } from '../../kinds/index.ts';
import { type Member, memberAt, membersOn, poolOf } from '../../topology/topology.ts';
import { failuresOf } from '../base/failures.ts';
import { control } from '../base/path.ts';
import { allHold, anyOf, type Holds, isUnknown, notBad, notGood, type Reading, UNTESTABLE } from '../base/reading.ts';
import { type Failure, LEDGER, type Scene } from '../base/scene.ts';

export * from './port-ranges.ts';

/** What `notChecked` calls these two checks. */
export const PORTS_CHECK = "Services' ports between nodes";
export const WEBHOOKS_CHECK = "the API server's calls to webhooks";

const REPLICAS_TRIED = 2;

const podOn = (node: string): Origin => ({ node, network: 'pod' });

export function portFailures(scene: Scene): Failure<ConnectProbe>[] {
  return failuresOf(scene, 'connect').filter(({ probe }) => probe.target === 'service-port');
}

/** A handshake from the pod agent on one node with that on another. Without a port, it goes to the echo port. */
export function betweenAgents({ topology }: Scene, from: string, to: string, port?: number): ConnectProbe | undefined {
  const peer = memberAt(topology, to, 'pod')?.echo;
  return peer && portProbe(podOn(from), peer, port ?? peer.port);
}

/** The port on the path of a broken echo. An episode that has ended is not kept waiting for a port that was not tried in it. */
export function portBeside(scene: Scene, failure: Failure<EchoProbe>, port: number): Reading {
  const reading = control(scene, betweenAgents(scene, failure.probe.node, failure.probe.peer, port), failure);
  return scene[LEDGER].isPast && isUnknown(reading) ? UNTESTABLE : reading;
}

/** Another node of the same pool, whose pod agent can both ask and answer. */
export function thirdNode({ topology, settings }: Scene, ...others: string[]): string | undefined {
  const pool = poolOf(topology, settings, others[0]);
  const fits = ({ node, reporting, echo }: Member): boolean =>
    reporting && echo !== undefined && !others.includes(node) && poolOf(topology, settings, node) === pool;
  return membersOn(topology, 'pod').find(fits)?.node;
}

/** The nodes at which a cause that this one yields to has found a fault. */
export const blamedNodes = (scene: Scene): string[] => [...scene[LEDGER].blamed];

function toReplica(from: string, { node = '', address }: DnsServer, port: number): ConnectProbe {
  const probe = portProbe(podOn(from), { node, network: 'pod', address, port }, port);
  return { ...probe, id: `${probe.id} replica` };
}

/**
 * Is the port closed by something between the nodes, and not by a policy on pods? A cluster-wide policy cannot be read,
 * so the DNS replicas stand in for other people's pods. One on whydns's pods spares them. One on all pods also closes
 * the port within a node. A policy covers every node, so that is asked only where the port is closed `everywhere`.
 */
export function closedBetweenNodes(
  scene: Scene,
  failure: Failure<ConnectProbe | EchoProbe>,
  port: number,
  everywhere: boolean,
): Holds {
  const { topology } = scene;
  const { node: from, peer } = failure.probe;
  const replicas = topology.dns.replicas.filter(({ node }) => node !== undefined);
  const tried = (some: DnsServer[], askerOf: (replica: DnsServer) => string) =>
    anyOf(some.slice(0, REPLICAS_TRIED).map((each) => control(scene, toReplica(askerOf(each), each, port), failure)));
  const far = replicas.filter(({ node }) => (everywhere ? node !== from : node === peer));
  const near = everywhere ? replicas.filter(({ node }) => memberAt(topology, node, 'pod')?.reporting) : [];
  return allHold(notGood(tried(far, () => from)), notBad(tried(near, ({ node = '' }) => node)));
}

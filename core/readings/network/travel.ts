// Where the packets of a failed probe may have gone, and so which failures a fault at some node accounts for.
import { distinct, filterBy, memoized } from '../../basics/collections.ts';
import { inspect } from '../../ingress/links/inspect.ts';
import {
  type ConnectProbe,
  type DnsServer,
  isLookup,
  isNoReply,
  type LookupProbe,
  leavesCluster,
} from '../../kinds/index.ts';
import { memberAt } from '../../topology/topology.ts';
import { failuresOf, lookupFailures } from '../base/failures.ts';
import type { Failure, Scene } from '../base/scene.ts';

/** The replicas that may have been the one to serve a query. */
export function replicasBehind({ topology }: Scene, { network, server }: LookupProbe): DnsServer[] {
  if (server.role === 'replica') return [server];
  if (server.role === 'upstream') return [];
  const { replicas, serviceServer } = topology.dns;
  // A pod's nameserver is the Service or a cache in front of it. A node's own nameserver is normally neither.
  return network === 'pod' || server.address === serviceServer?.address ? replicas : [];
}

/** It got no reply, or the SERVFAIL that a node-local cache makes of no reply. */
export function gotNoReply({ probe, fault }: Failure): boolean {
  return isNoReply(fault) || (fault === 'servfail' && isLookup(probe) && probe.server.role !== 'replica');
}

const nodesOf = memoized((replicas: DnsServer[]) => distinct(replicas.map(({ node }) => node)));

/** The nodes that a failed probe's packets may have had to reach, from its own node. */
export function farEnds(scene: Scene, { probe }: Failure): string[] {
  switch (probe.kind) {
    case 'echo':
    case 'connect':
      return [probe.peer];
    case 'dns':
    case 'host':
    case 'target':
      if (probe.server.role !== 'replica') return nodesOf(replicasBehind(scene, probe));
      return probe.server.node === undefined ? [] : [probe.server.node];
    case 'report':
      return [scene.inventory.aggregatorNode];
    case 'health':
    case 'reload':
    case 'inspect':
    case 'reach':
    case 'kubelet-dial':
    case 'pod-dial':
    case 'heartbeat':
      return [];
  }
}

/** The nodes whose absence would explain a failure. */
export function involvedNodes(scene: Scene, failure: Failure): string[] {
  const { probe } = failure;
  if (probe.kind === 'report' || probe.kind === 'kubelet-dial' || probe.kind === 'pod-dial') return [probe.node];
  return gotNoReply(failure) ? farEnds(scene, failure) : [];
}

/** A request that got lost behind the load balancer, whose way to the ingress's pods may cross any pair of nodes. */
export function lostBehindIngress({ probe, host, fault }: Failure): boolean {
  if (!host || fault !== 'broken-link') return false;
  const fetches = probe.kind === 'host' ? inspect(probe, host).chain.attempts.map(({ fetch }) => fetch) : host.fetches;
  return fetches.some((fetch) => {
    const hop = fetch.hops.at(-1);
    return hop?.ending === 'timeout' || [502, 503, 504].includes(hop?.status ?? 0);
  });
}

/** The network can account for an agent's silence only where its pod exists and shows no error. */
export function hasSoundPod({ topology }: Scene, { probe }: Failure): boolean {
  const pod = memberAt(topology, probe.node, probe.network)?.pod;
  return pod !== undefined && !pod.problem;
}

/** The failures that may have been lost on their way to, from or through one of these nodes. */
export function lostAt(scene: Scene, at: Iterable<string>): Failure[] {
  const nodes = new Set(at);
  const among = filterBy((node: string) => nodes.has(node));
  return scene.failures.filter((failure) => {
    const { probe, fault } = failure;
    if (lostBehindIngress(failure)) return true;
    if (probe.kind === 'health') return false;
    // A replica that cannot reach its upstream says SERVFAIL.
    const lostUpstream = fault === 'servfail' && (probe.kind !== 'dns' || leavesCluster(probe));
    const wasLost = probe.kind === 'report' ? hasSoundPod(scene, failure) : gotNoReply(failure) || lostUpstream;
    return wasLost && (nodes.has(probe.node) || among(farEnds(scene, failure)).length > 0);
  });
}

/** The lookups from these nodes that went to cluster DNS's Service or a cache in front of it, and got no reply. */
export function lostOnTheWayToReplicas(scene: Scene, nodes: Pick<Set<string>, 'has'>): Failure<LookupProbe>[] {
  return lookupFailures(scene).filter(
    (failure) =>
      nodes.has(failure.probe.node) &&
      failure.probe.server.role !== 'replica' &&
      gotNoReply(failure) &&
      (failure.probe.network === 'pod' || replicasBehind(scene, failure.probe).length > 0),
  );
}

/** The connections from these nodes to the API's Service and to our own. */
export function serviceConnects(scene: Scene, nodes: Set<string>): Failure<ConnectProbe>[] {
  return failuresOf(scene, 'connect').filter(
    ({ probe }) => nodes.has(probe.node) && (probe.target === 'api' || probe.target === 'own-service'),
  );
}

/** The lookups that got no reply, and that one of the replicas at these addresses may have been given. */
export function lostThrough(scene: Scene, addresses: Pick<Set<string>, 'has'>): Failure<LookupProbe>[] {
  const among = filterBy(({ address }: DnsServer) => addresses.has(address));
  return lookupFailures(scene).filter(
    (failure) => gotNoReply(failure) && among(replicasBehind(scene, failure.probe)).length > 0,
  );
}

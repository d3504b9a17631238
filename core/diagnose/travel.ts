import { distinct, memoized } from '../basics/collections.ts';
import type { Origin } from '../cluster/origin.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { dnsProbe } from '../kinds/dns.ts';
import { isLookup, leavesCluster } from '../kinds/traits.ts';
import { isNoReply } from '../probes/fault.ts';
import type { DnsProbe, DnsServer, LookupProbe, Transport } from '../probes/probe.ts';
import { outsideQuestion } from '../topology/questions.ts';
import { memberAt } from '../topology/topology.ts';
import { type Failure, lookupFailures, type View } from './view.ts';

/** The replicas that may have been the one to serve a query. */
export function replicasBehind({ topology }: View, { network, server }: LookupProbe): DnsServer[] {
  if (server.role === 'replica') return [server];
  if (server.role === 'upstream') return [];
  const { replicas, serviceServer } = topology.dns;
  // A pod's nameserver is the Service or a cache in front of it. A host's is normally neither.
  return network === 'pod' || server.address === serviceServer?.address ? replicas : [];
}

/** No reply, or the SERVFAIL that a node-local cache makes of none. */
export function gotNoReply({ probe, last }: Failure): boolean {
  const viaCache = isLookup(probe) && probe.server.role !== 'replica';
  return isNoReply(last.fault) || (viaCache && last.fault === 'servfail');
}

const nodesOf = memoized((replicas: DnsServer[]) => distinct(replicas.map(({ node }) => node)));

/** The nodes that a failed probe's packets may have had to reach, from its own node. */
export function farEnds(view: View, { probe }: Failure): string[] {
  switch (probe.kind) {
    case 'echo':
    case 'connect':
      return [probe.peer];
    case 'dns':
    case 'host':
    case 'target':
      return probe.server.role === 'replica' ? distinct([probe.server.node]) : nodesOf(replicasBehind(view, probe));
    case 'report':
      return [view.inventory.aggregatorNode];
    default:
      return [];
  }
}

/** The nodes whose absence would explain a failure. */
export function involvedNodes(view: View, failure: Failure): string[] {
  const { probe } = failure;
  if (probe.kind === 'report' || probe.kind === 'kubelet-dial') return [probe.node];
  return gotNoReply(failure) ? farEnds(view, failure) : [];
}

/** An uncached outside name along the same path; in an air gap, a cluster name. */
export function otherNameOnSamePath({ settings, topology }: View, probe: LookupProbe): DnsProbe | undefined {
  const question = settings.outsideName === null ? topology.dns.question : outsideQuestion(settings.outsideName);
  return question && dnsProbe(probe, probe.server, question);
}

/** A request that got lost behind the load balancer, whose way to the ingress's pods may cross any pair of nodes. */
export function lostBehindIngress({ probe, last }: Failure): boolean {
  if (!last.host || last.fault !== 'broken-link') return false;
  const fetches =
    probe.kind === 'host' ? inspect(probe, last.host).chain.attempts.map(({ fetch }) => fetch) : last.host.fetches;
  return fetches.some((fetch) => {
    const hop = fetch.hops.at(-1);
    return hop?.ending === 'timeout' || [502, 503, 504].includes(hop?.status ?? 0);
  });
}

/** The failures that may have been lost on their way to, from or through one of these nodes. */
export function lostAt(view: View, nodes: Set<string>): Failure[] {
  return view.failures.filter((failure) => {
    const { probe, last } = failure;
    if (lostBehindIngress(failure)) return true;
    if (probe.kind === 'report') {
      const pod = memberAt(view.topology, probe.node, probe.network)?.pod;
      if (!pod || pod.problem) return false;
    } else if (!gotNoReply(failure) && !(last.fault === 'servfail' && (probe.kind !== 'dns' || leavesCluster(probe)))) {
      // A replica that cannot reach its upstream says SERVFAIL.
      return false;
    }
    return nodes.has(probe.node) || farEnds(view, failure).some((node) => nodes.has(node));
  });
}

/** The lookups from these nodes that went to cluster DNS's Service or a cache in front of it, and got no reply. */
export function lostOnTheWayToReplicas(view: View, nodes: Set<string>): Failure<LookupProbe>[] {
  return lookupFailures(view).filter(
    (failure) =>
      nodes.has(failure.probe.node) &&
      failure.probe.server.role !== 'replica' &&
      gotNoReply(failure) &&
      (failure.probe.network === 'pod' || replicasBehind(view, failure.probe).length > 0),
  );
}

/** The usual question, put straight to a few replicas: those on the asker's node first. */
export function askingReplicas({ topology }: View, from: Origin, limit: number, transport?: Transport): DnsProbe[] {
  const { question, replicas } = topology.dns;
  const nearFirst = replicas.toSorted((a, b) => +(b.node === from.node) - +(a.node === from.node));
  return question ? nearFirst.slice(0, limit).map((replica) => dnsProbe(from, replica, question, transport)) : [];
}

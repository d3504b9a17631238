import { isNoReply } from '../evidence/series.ts';
import { inspect } from '../hosts/inspect.ts';
import { type DnsProbe, type DnsServer, dnsProbe, isLookup, type LookupProbe } from '../plan/probe.ts';
import { outsideQuestion } from '../plan/questions.ts';
import type { Failure, View } from './view.ts';

/** The replicas that may have been the one to serve a query. */
export function replicasBehind({ topology }: View, { network, server }: LookupProbe): DnsServer[] {
  if (server.role === 'replica') return [server];
  const { replicas, serviceServer } = topology.dns;
  // A pod's nameserver is the Service or a cache in front of it. A host's is normally neither.
  return network === 'pod' || server.address === serviceServer?.address ? replicas : [];
}

/** No reply, or the SERVFAIL that a node-local cache makes of none. */
export function gotNoReply({ probe, last }: Failure): boolean {
  const viaCache = isLookup(probe) && probe.server.role !== 'replica';
  return isNoReply(last.fault) || (viaCache && last.fault === 'servfail');
}

/** The nodes that a failed probe's packets may have had to reach, from its own node. */
export function farEnds(view: View, { probe }: Failure): string[] {
  switch (probe.kind) {
    case 'echo':
    case 'connect':
      return [probe.peer];
    case 'dns':
    case 'host':
    case 'target':
      return replicasBehind(view, probe).flatMap(({ node }) => node ?? []);
    case 'report':
      return [view.inventory.aggregatorNode];
    default:
      return [];
  }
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

import { isNoReply } from '../evidence/series.ts';
import type { DnsProbe, DnsServer } from '../plan/probe.ts';
import type { Failure, View } from './view.ts';

/** The replicas that may have been the one to serve a query. */
export function replicasBehind({ topology }: View, { network, server }: DnsProbe): DnsServer[] {
  if (server.role === 'replica') return [server];
  const { replicas, serviceServer } = topology.dns;
  // A pod's nameserver is the Service or a cache in front of it. A host's is normally neither.
  return network === 'pod' || server.address === serviceServer?.address ? replicas : [];
}

/** No reply, or the SERVFAIL that a node-local cache makes of none. */
export function gotNoReply({ probe, last }: Failure): boolean {
  const viaCache = probe.kind === 'dns' && probe.server.role !== 'replica';
  return isNoReply(last.fault) || (viaCache && last.fault === 'servfail');
}

/** The nodes that a failed probe's packets may have had to reach, from its own node. */
export function farEnds(view: View, { probe }: Failure): string[] {
  switch (probe.kind) {
    case 'echo':
    case 'connect':
      return [probe.peer];
    case 'dns':
      return replicasBehind(view, probe).flatMap(({ node }) => node ?? []);
    case 'report':
      return [view.inventory.aggregatorNode];
    default:
      return [];
  }
}

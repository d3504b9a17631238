// What is known of each node's name, from the hosts' resolver and from the API server's own errors.
import { isUnresolved, recordsOf } from '../evidence/series.ts';
import type { NodeInfo } from '../inventory/inventory.ts';
import { addressType, isIpAddress, isLoopback } from '../names.ts';
import { type DnsProbe, kubeletDialProbe } from '../plan/probe.ts';
import { dialPodOf, memberAt } from '../plan/topology.ts';
import { lookUpHostsFile } from './resolvers/hosts-file.ts';
import { dnsFailures, type Failure, failuresOf, plannedDns, type View } from './view.ts';

export interface NodeName {
  node: NodeInfo;
  probe?: DnsProbe;
  /** As another host resolves it. Unset while it has given no answer. */
  addresses?: string[];
  /** When that answer was asked for. */
  seenAt?: number;
  /** The unclaimed failures of that lookup, and of the API server's call to the kubelet. */
  lookup?: Failure;
  dial?: Failure;
}

export function nodeNames(view: View): NodeName[] {
  const series = new Map(plannedDns(view, 'node-name').map((each) => [each.probe.owner, each]));
  const lookups = new Map(dnsFailures(view, 'node-name').map((failure) => [failure.probe.owner, failure]));
  const dials = new Map(failuresOf(view, 'kubelet-dial').map((failure) => [failure.probe.node, failure]));
  return [...view.topology.nodes.values()].map((node) => {
    const { probe, samples } = series.get(node.name) ?? {};
    const last = samples?.at(-1);
    const hostsFile = memberAt(view.topology, probe?.node, 'host')?.state?.facts.hostsFile ?? '';
    const listed = lookUpHostsFile(hostsFile, probe?.name ?? '').filter(
      (address) => !isLoopback(address) && addressType(address) === probe?.type,
    );
    const resolved = probe && last && !last.fault ? recordsOf(last.answer, probe.type) : undefined;
    return {
      node,
      probe,
      addresses: listed.length > 0 ? listed : resolved,
      seenAt: last?.at,
      lookup: lookups.get(node.name),
      dial: dials.get(node.name),
    };
  });
}

/** The name in Go's "dial tcp: lookup NAME on SERVER: …". */
export function nameNotFound(dial: Failure | undefined): string | undefined {
  return /\blookup ([^\s:]+)/.exec(dial?.last.detail ?? '')?.[1]?.toLowerCase();
}

/** The address in Go's "dial tcp ADDRESS:PORT: …". */
export function addressDialled(dial: Failure | undefined): string | undefined {
  const address = /\bdial tcp \[?([0-9a-f.:]+?)\]?:\d+:/i.exec(dial?.last.detail ?? '')?.[1];
  return address !== undefined && isIpAddress(address) ? address : undefined;
}

export function ownsAddress({ addresses }: NodeInfo, address: string): boolean {
  return addresses.some((each) => each.address === address);
}

/** Whether the API server's latest call to that kubelet is known to have worked. */
export function dialWorks(view: View, node: string): boolean {
  const pod = dialPodOf(view.topology, node);
  const series = pod === undefined ? undefined : view.peek(kubeletDialProbe(node, pod));
  return series?.lastOkAt !== undefined && series.failures === 0;
}

/** The node-name lookups that get no answer and match, with the API server's calls that fail along with them. */
export function stalledNodeNames(view: View, matches: (probe: DnsProbe) => boolean): Failure[] {
  const unanswered = (lookup: Failure | undefined): boolean => isUnresolved(lookup?.last.fault);
  const stalls = ({ last }: Failure): boolean =>
    last.fault === 'timeout' || /\blookup .*(timeout|misbehaving|refused)/.test(last.detail ?? '');
  return nodeNames(view).flatMap(({ probe, lookup, dial }) => {
    if (!probe || !matches(probe)) return [];
    // The two are probed at different moments, so whichever fails first asks for the other.
    if (dial) view.look(probe);
    const dialStalls = dial && (stalls(dial) || (unanswered(lookup) && nameNotFound(dial)));
    return [...(lookup && unanswered(lookup) ? [lookup] : []), ...(dial && dialStalls ? [dial] : [])];
  });
}

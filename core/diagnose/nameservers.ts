// Pods whose own nameserver fails, though cluster DNS answers them.
import { isLinkLocal, isLoopback } from '../basics/names.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { DnsProbe } from '../probes/probe.ts';
import { ownsAddress } from '../topology/topology.ts';
import { onceConfirmed } from './by-node.ts';
import { askingReplicas } from './travel.ts';
import { anyWorks, type Check, dnsFailures, type Failure, lookupFailures, plannedDns, type View } from './view.ts';

const REPLICAS_ASKED = 2;

/** Whether the address is that of a cache on the node, and not just a wrong one. */
export function isNodeCache(view: View, { node, server: { address } }: Pick<DnsProbe, 'node' | 'server'>): boolean {
  const { dns, nodes } = view.topology;
  const info = nodes.get(node);
  if (address === dns.serviceServer?.address || isLoopback(address)) return false;
  if (address === dns.cacheAddress || isLinkLocal(address) || (info && ownsAddress(info, address))) return true;
  // What is no Service's address, and yet has answered for cluster names, is some cache too.
  return (
    !view.inventory.services.some(({ clusterIps }) => clusterIps.includes(address)) &&
    plannedDns(view, 'cluster').some(
      ({ probe, lastOkAt }) => probe.server.address === address && lastOkAt !== undefined,
    )
  );
}

export function failingNameservers(view: View): Failure<DnsProbe>[] {
  return dnsFailures(view, 'cluster').filter(
    ({ probe: { server, transport }, series }) =>
      server.role === 'nameserver' &&
      transport === 'udp' &&
      server.address !== view.topology.dns.serviceServer?.address &&
      series.failures > 1,
  );
}

export function clusterDnsAnswers(view: View, failure: Failure<DnsProbe>): Check {
  const { question, serviceServer } = view.topology.dns;
  const controls = [
    question && serviceServer && dnsProbe(failure.probe, serviceServer, question),
    ...askingReplicas(view, failure.probe, REPLICAS_ASKED),
  ];
  return onceConfirmed(failure, anyWorks(controls.map((probe) => view.check(probe, failure))));
}

export function viaNameserver(view: View, nodes: Set<string>): Failure[] {
  return lookupFailures(view).filter(
    ({ probe }) => probe.network === 'pod' && probe.server.role === 'nameserver' && nodes.has(probe.node),
  );
}

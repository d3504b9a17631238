// For pods whose own nameserver fails, though cluster DNS answers them.
import { isLinkLocal, isLoopback } from '../basics/names.ts';
import type { DnsProbe } from '../kinds/index.ts';
import { anyOf, type Failure, type Reading, read, type Scene } from '../readings/index.ts';
import { isAmongServices } from '../topology/known-services.ts';
import { ownsAddress } from '../topology/topology.ts';
import { askingReplicas, clusterName } from './controls.ts';

const REPLICAS_ASKED = 2;

/** Whether the address is that of a cache on the node, and not just a wrong one. */
export function isNodeCache(scene: Scene, { node, server: { address } }: Pick<DnsProbe, 'node' | 'server'>): boolean {
  const { dns, nodes } = scene.topology;
  const info = nodes.get(node);
  if (address === dns.serviceServer?.address || isLoopback(address)) return false;
  if (address === dns.cacheAddress || isLinkLocal(address) || (info && ownsAddress(info, address))) return true;
  // This is where the DNS Service used to be.
  if (dns.service && isAmongServices(scene.inventory, address)) return false;
  // An address that belongs to no Service, and yet has answered for cluster names, is some cache too.
  const isService = scene.inventory.services.some(({ clusterIps }) => clusterIps.includes(address));
  return !isService && read.serversThatHaveWorked(scene).has(address);
}

export function failingNameservers(scene: Scene): Failure<DnsProbe>[] {
  const service = scene.topology.dns.serviceServer?.address;
  const isOwn = ({ probe: { server, transport } }: Failure<DnsProbe>): boolean =>
    server.role === 'nameserver' && transport === 'udp' && server.address !== service;
  return read.dnsFailures(scene, 'cluster').filter(isOwn).filter(read.isRepeated);
}

/** Does cluster DNS answer the same pod, at its Service address or at a replica? */
export function clusterDnsItself(scene: Scene, failure: Failure<DnsProbe>): Reading {
  const { probe } = failure;
  const viaService = clusterName(scene, probe, scene.topology.dns.serviceServer);
  const controls = [viaService, ...askingReplicas(scene, probe, REPLICAS_ASKED)];
  return anyOf(controls.map((control) => read.control(scene, control, failure)));
}

export function viaNameserver(scene: Scene, nodes: Set<string>): Failure[] {
  return read
    .lookupFailures(scene)
    .filter(({ probe }) => probe.network === 'pod' && probe.server.role === 'nameserver' && nodes.has(probe.node));
}

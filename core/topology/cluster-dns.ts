import { commonest, distinct, majority, memoized } from '../basics/collections.ts';
import { addressType, type Family, familyOf } from '../basics/names.ts';
import type { Inventory, ServiceInfo } from '../cluster/inventory.ts';
import type { DnsServer, Question } from '../probes/probe.ts';
import type { ResolverConfig } from '../resolvers/resolv-conf.ts';
import { parseCorefile } from './corefile.ts';

export interface ClusterDns {
  /** From the pods' search lists; unknown until a pod agent has spoken. */
  domain?: string;
  /** The Service behind the pods' nameserver, or the usual one where a node-local cache stands in front. */
  service?: ServiceInfo;
  serviceServer?: DnsServer;
  /** The Service's own address where NodeLocal DNSCache has taken it over. `serviceServer` is then the way past that. */
  cacheAddress?: string;
  /** What the Corefiles say that the replicas serve. Empty if unknown. */
  servedDomains: string[];
  replicas: DnsServer[];
  /** The question that every cluster DNS must answer. */
  question?: Question;
}

const DNS_PORT = 53;
const SERVICE_BEHIND_CACHE = 'kube-dns-upstream';
const USUAL_SERVICES = ['kube-dns', 'coredns', 'dns-default', 'rke2-coredns-rke2-coredns'];
const USUAL_NAMESPACES = ['kube-system', 'openshift-dns'];

/** The kubelet starts a pod's search list with NAMESPACE.svc.DOMAIN. */
export function domainOf({ search }: ResolverConfig, namespace: string): string | undefined {
  const prefix = `${namespace}.svc.`;
  return search.find((suffix) => suffix.startsWith(prefix))?.slice(prefix.length);
}

const isDnsPort = ({ port }: { port: number }): boolean => port === DNS_PORT;

/** The only Services that `findClusterDns` reads. */
export const dnsServicesOf = memoized((services: ServiceInfo[]) =>
  services.filter(({ name, ports }) => name === 'kubernetes' || name === SERVICE_BEHIND_CACHE || ports.some(isDnsPort)),
);

function findService(services: ServiceInfo[], podResolvers: ResolverConfig[]): ServiceInfo | undefined {
  const candidates = services.filter(({ ports, clusterIps }) => clusterIps.length > 0 && ports.some(isDnsPort));
  const named = podResolvers.map(
    memoized(({ nameservers }) => candidates.find(({ clusterIps }) => clusterIps.includes(nameservers[0] ?? ''))),
  );
  return (
    majority(named) ??
    candidates.find(({ name, namespace }) => USUAL_SERVICES.includes(name) && USUAL_NAMESPACES.includes(namespace)) ??
    commonest(named)
  );
}

function replicasOf(service: ServiceInfo, serviceAddress: string): DnsServer[] {
  const portName = service.ports.find(({ port, protocol }) => port === DNS_PORT && protocol === 'UDP')?.name;
  return service.endpoints.flatMap(({ address, ready, node, pod, ports }): DnsServer[] => {
    const port = ports.find(({ name }) => name === portName)?.port;
    const usable = ready && port !== undefined && addressType(address) === addressType(serviceAddress);
    return usable ? [{ role: 'replica', address, port, node, pod }] : [];
  });
}

export function findClusterDns(inventory: Inventory, podResolvers: ResolverConfig[]): ClusterDns {
  const corefiles = distinct(inventory.dnsPods.map(({ corefile }) => corefile));
  const servedDomains = distinct(corefiles.flatMap((text) => parseCorefile(text).clusterDomains));
  const domains = podResolvers.map(memoized((config) => domainOf(config, inventory.namespace)));
  const services = dnsServicesOf(inventory.services);
  const domain = commonest(domains.filter((each) => servedDomains.includes(each ?? ''))) ?? commonest(domains);
  const api = services.find(({ namespace, name }) => namespace === 'default' && name === 'kubernetes');
  const apiAddress = api?.clusterIps[0];
  const question: Question | undefined =
    domain && apiAddress
      ? {
          purpose: 'cluster',
          name: `kubernetes.default.svc.${domain}`,
          type: addressType(apiAddress),
          expected: [apiAddress],
        }
      : undefined;

  const service = findService(services, podResolvers);
  const nameservers = distinct(podResolvers.map((config) => config.nameservers[0]));
  const address = service?.clusterIps.find((ip) => nameservers.includes(ip)) ?? service?.clusterIps[0];
  if (!service || !address) return { domain, servedDomains, question, replicas: [] };
  const pastCache = services
    .find(({ namespace, name }) => namespace === service.namespace && name === SERVICE_BEHIND_CACHE)
    ?.clusterIps.find((ip) => ip !== address && addressType(ip) === addressType(address));
  return {
    domain,
    servedDomains,
    question,
    service,
    serviceServer: { role: 'service', address: pastCache ?? address, port: DNS_PORT },
    cacheAddress: pastCache && address,
    replicas: replicasOf(service, address),
  };
}

/** The same DNS over the other address family, where its Service has an address of that too. */
export function inFamily(dns: ClusterDns, family: Family): ClusterDns {
  const { service } = dns;
  const address = service?.clusterIps.find((ip) => familyOf(ip) === family);
  if (!service || !address) return { ...dns, serviceServer: undefined, replicas: [] };
  return {
    ...dns,
    serviceServer: { role: 'service', address, port: DNS_PORT },
    replicas: replicasOf(service, address),
  };
}

export const nameserverOf = memoized(
  ({ nameservers }: ResolverConfig): DnsServer => ({
    role: 'nameserver',
    address: nameservers[0] ?? '127.0.0.1',
    port: DNS_PORT,
  }),
);

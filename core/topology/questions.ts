import { distinct } from '../basics/collections.ts';
import { addressType, isDnsName, isIpAddress } from '../basics/names.ts';
import type { NodeInfo, ServiceInfo } from '../cluster/inventory.ts';
import type { Question } from '../probes/probe.ts';
import type { ResolverConfig } from '../resolvers/resolv-conf.ts';
import { internalAddress } from './topology.ts';

// DNS servers cut longer answers in their own ways, so these could not be checked.
const MAX_HEADLESS_ENDPOINTS = 200;
// Leaves room for the random label within a name's 253 characters.
const MAX_SUFFIX_LENGTH = 220;

export function serviceName({ name, namespace }: ServiceInfo, domain: string): string {
  return `${name}.${namespace}.svc.${domain}`;
}

/** None for a headless Service with no ready pod: asking would only plant a denial in the cache. */
export function serviceQuestions(service: ServiceInfo, domain: string): Question[] {
  const common = { purpose: 'service', name: serviceName(service, domain), changedAt: service.changedAt } as const;
  if (service.externalName !== undefined) {
    const valid = isDnsName(service.externalName) && !isIpAddress(service.externalName);
    return valid ? [{ ...common, type: 'CNAME', expected: [service.externalName] }] : [];
  }
  const addresses =
    service.clusterIps.length > 0
      ? service.clusterIps
      : distinct(service.endpoints.filter(({ ready }) => ready).map(({ address }) => address)).filter(isIpAddress);
  if (addresses.length > MAX_HEADLESS_ENDPOINTS) return [];
  return distinct(addresses.map(addressType)).map((type) => ({
    ...common,
    type,
    expected: addresses.filter((address) => addressType(address) === type).sort(),
  }));
}

export function outsideQuestion(name: string): Question {
  return { purpose: 'outside', name, type: 'A' };
}

export function suffixQuestion(name: string): Question {
  return { purpose: 'suffix', name, type: 'A' };
}

export function absentQuestion(domain: string): Question {
  return { purpose: 'absent', name: `svc.${domain}`, type: 'A' };
}

export function upstreamQuestion(name: string): Question {
  return { purpose: 'upstream', name, type: 'A' };
}

export function aaaaQuestion({ name }: Question): Question {
  return { purpose: 'aaaa', name, type: 'AAAA' };
}

export const takesRandomLabel = (zone: string): boolean => isDnsName(zone) && zone.length <= MAX_SUFFIX_LENGTH;

export function askableSuffixes({ search }: ResolverConfig): string[] {
  return distinct(search).filter(takesRandomLabel);
}

/** The name by which an API server that prefers names would dial this node. */
export function dialNameOf({ addresses }: NodeInfo): string | undefined {
  const ofType = (wanted: string): string | undefined => addresses.find(({ type }) => type === wanted)?.address;
  const name = ofType('Hostname') ?? ofType('InternalDNS');
  return name !== undefined && isDnsName(name) && !isIpAddress(name) ? name : undefined;
}

export function nodeNameQuestion(node: NodeInfo, asker: ResolverConfig): Question | undefined {
  const name = dialNameOf(node);
  if (name === undefined) return undefined;
  const searched = askableSuffixes(asker).map((suffix) => `${name}.${suffix}`);
  const bareFirst = name.split('.').length > asker.ndots;
  return {
    purpose: 'node-name',
    name,
    type: addressType(internalAddress(node) ?? ''),
    owner: node.name,
    candidates: (bareFirst ? [name, ...searched] : [...searched, name]).filter(isDnsName),
  };
}

// What to ask about a host.

import { isUnder } from '../basics/names.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import { publicCaOf, registryOf } from './public-ca.ts';

export const CHALLENGE_PREFIX = '/.well-known/acme-challenge/';
// Shaped like a real one, and tells whoever reads the access log where it came from.
const INVENTED_TOKEN = 'whydns-probe-this-token-is-invented-0000000';
const MAX_PRIVATE_ZONES = 3;

function withAncestors(name: string): string[] {
  return name.split('.').map((_, index, labels) => labels.slice(index).join('.'));
}

/** Never the host itself: a cache that is asked for it may remember a denial. */
export function startZonesOf(name: string): string[] {
  const suffix = registryOf(name)?.suffix;
  const zones = suffix ? withAncestors(suffix) : withAncestors(name).slice(1, 1 + MAX_PRIVATE_ZONES);
  return zones.filter((zone) => zone !== name);
}

/** Closest first, as a CA climbs. */
export function caaNamesOf(host: HostInfo): string[] {
  const domain = registryOf(host.name)?.domain;
  if (!domain || !publicCaOf(host) || host.acme?.method !== 'HTTP-01') return [];
  return withAncestors(host.name).filter((name) => isUnder(name, domain));
}

export function challengePathOf({ acme }: HostInfo): string {
  return CHALLENGE_PREFIX + encodeURIComponent(acme?.challenge?.token || INVENTED_TOKEN);
}

export const usesHttp01 = ({ acme }: HostInfo): boolean => acme?.method === 'HTTP-01';

/** Of the CAs' user agents, only that of Let's Encrypt is known. */
export function repeatsOf(host: HostInfo): { repeatsAsSelfCheck: boolean; repeatsAsCa: boolean } {
  const repeats = usesHttp01(host);
  return { repeatsAsSelfCheck: repeats, repeatsAsCa: repeats && publicCaOf(host)?.name === "Let's Encrypt" };
}

/** A host that someone asks about, and that no object names. */
export function bareHost(name: string): HostInfo {
  return { name, namespace: '', sources: [], changedAt: 0 };
}

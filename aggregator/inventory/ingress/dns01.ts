// cert-manager's DNS-01 Challenges.
import type { Dns01Solver } from '../../../core/cluster/dns01-info.ts';
import { hostName, textOf } from './objects.ts';

const PROVIDERS = [
  ...['acmeDNS', 'akamai', 'azureDNS', 'cloudDNS', 'cloudflare', 'digitalocean'],
  ...['rfc2136', 'route53', 'webhook'],
];
const MAX_RESOLVERS = 8;

export interface SolverSpec {
  waitInsteadOfSelfCheck?: string;
  dns01?: { cnameStrategy?: string; nameservers?: string[]; azureDNS?: { hostedZoneName?: string } };
}

/** Keeps no credentials, and no reference to any. */
export function slimDns01Solver(solver: SolverSpec | undefined): Dns01Solver {
  const dns01 = solver?.dns01;
  const nameservers = Array.isArray(dns01?.nameservers) ? dns01.nameservers : [];
  return {
    provider: Object.keys(dns01 ?? {}).find((key) => PROVIDERS.includes(key)) ?? 'unknown',
    followsCnames: dns01?.cnameStrategy === 'Follow',
    // The other providers find the zone by its SOA record, or are given an id that is no DNS name.
    zone: hostName(dns01?.azureDNS?.hostedZoneName),
    skipsSelfCheck: Boolean(solver?.waitInsteadOfSelfCheck),
    resolvers: nameservers.slice(0, MAX_RESOLVERS).flatMap((each) => textOf(each) ?? []),
  };
}

interface Candidate {
  outcome: string;
  presented: boolean;
  reason?: string;
}

/** A name and its wildcard share one record, so cert-manager works on one Challenge while the other waits its turn. */
export function leadingChallenge<T extends Candidate>(challenges: T[]): T | undefined {
  const open = challenges.filter(({ outcome }) => outcome === 'open');
  return (
    open.findLast(({ presented }) => presented) ??
    open.findLast(({ reason }) => reason) ??
    open.at(-1) ??
    challenges.findLast(({ outcome }) => outcome === 'failed')
  );
}

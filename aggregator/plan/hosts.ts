import { FAILURES_TO_CONFIRM, type Series } from '../evidence/series.ts';
import { denies } from '../hosts/chain.ts';
import { publicCaOf, registryOf } from '../hosts/public-ca.ts';
import type { HostInfo } from '../inventory/host-info.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { addressType, isDnsName, isUnder } from '../names.ts';
import type { Settings } from '../settings.ts';
import { nameserverOf } from './cluster-dns.ts';
import type { HostProbe, PlannedProbe, Probe } from './probe.ts';
import { askableSuffixes } from './questions.ts';
import { createRing } from './ring.ts';
import { membersOn, type Topology } from './topology.ts';

/** Cluster-wide, and so two a second at the default round. */
export const HOSTS_PER_ROUND = 10;
const LEAST_ROUNDS = 2;
const URGENT_ROUNDS = 4;
// A denial may be cached at one replica only. Asking each is worth it for a few hosts, or a live Challenge.
const REPLICAS_ASKED = 3;
const FEW_HOSTS = 50;

export interface HostPlanning {
  inventory: Inventory;
  topology: Topology;
  settings: Settings;
  now: number;
}

/** A wildcard has no name to resolve. All that can be wrong with one is how its certificate is asked for. */
function isProbed(host: HostInfo): boolean {
  return !host.name.startsWith('*.') || (host.acme?.method === 'HTTP-01' && publicCaOf(host) !== undefined);
}

/** Such a host is answered by cluster DNS itself, whatever its authority says. */
function isInCorefile({ inventory }: HostPlanning, name: string): boolean {
  const domain = registryOf(name)?.domain ?? name;
  return inventory.dnsPods.some(({ corefile }) => corefile?.includes(domain));
}

/** New and changed hosts come first. A sweep need not wait for the authority, but plants no denial either. */
export function planHosts(hosts: HostInfo[], planning: HostPlanning, sweep = false): PlannedProbe[] {
  const { topology, settings, now } = planning;
  const askers = createRing(
    membersOn(topology, 'pod').filter(({ reporting }) => reporting),
    ({ node }) => node,
  );
  const rounds = Math.max(LEAST_ROUNDS, Math.ceil(hosts.length / HOSTS_PER_ROUND));
  const publicResolvers = settings.publicResolvers.map((address) => ({ role: 'public', address, port: 53 }) as const);

  return hosts
    .filter((host) => isProbed(host) && !settings.excludedNamespaces.includes(host.namespace))
    .sort((a, b) => b.changedAt - a.changedAt)
    .flatMap((host) => {
      const [asker] = askers.after(host.name, 1);
      if (!asker?.resolver) return [];
      const { node, resolver } = asker;
      const isNew = now < host.changedAt + settings.hostGraceMs;
      const sparing = isNew || host.namespace === '' ? (sweep ? 'unless-denied' : 'if-known') : 'once';
      const urgent = isNew || host.acme?.challenge !== undefined;
      const searched = host.name.split('.').length <= resolver.ndots ? askableSuffixes(resolver) : [];
      const replicas =
        host.acme?.challenge || hosts.length <= FEW_HOSTS ? topology.dns.replicas.slice(0, REPLICAS_ASKED) : [];
      const probe: HostProbe = {
        kind: 'host',
        id: `${node}/pod host ${host.name}`,
        node,
        network: 'pod',
        host,
        server: nameserverOf(resolver),
        others: [...publicResolvers, ...replicas],
        searchNames: searched
          .filter((suffix) => !isUnder(suffix, topology.dns.domain ?? ''))
          .map((suffix) => `${host.name}.${suffix}`)
          .filter(isDnsName),
        cachePolicy: isInCorefile(planning, host.name) ? 'always' : sparing,
        fetches: true,
        families: (asker.pod?.addresses ?? [nameserverOf(resolver).address]).map(addressType),
        allowedRanges: settings.allowedRedirectRanges,
        stepTimeoutMs: settings.timeoutMs,
      };
      return [
        { probe, everyMs: (urgent ? Math.min(rounds, URGENT_ROUNDS) : rounds) * settings.roundMs, rotating: true },
      ];
    });
}

/** When the next grace period ends, and with it the sparing of caches. */
export function nextGraceEnd({ inventory, settings, now }: HostPlanning): number {
  return inventory.hosts
    .map(({ changedAt }) => changedAt + settings.hostGraceMs)
    .reduce((next, end) => (end > now ? Math.min(next, end) : next), Number.POSITIVE_INFINITY);
}

/** Repeating a missing host's probe must not keep its denial alive in the cache, for the day its record comes. */
export function sparingCache(probe: Probe, { samples, failures }: Series): Probe {
  const seen = failures >= FAILURES_TO_CONFIRM ? samples.at(-1)?.host : undefined;
  const knownMissing = seen && denies(seen.authority) && (!seen.pod || denies(seen.pod));
  return probe.kind === 'host' && probe.cachePolicy === 'once' && knownMissing
    ? { ...probe, cachePolicy: 'unless-denied' }
    : probe;
}

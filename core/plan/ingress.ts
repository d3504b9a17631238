import { distinct, memoized } from '../basics/collections.ts';
import { createMemo, type Memo } from '../basics/memo.ts';
import { addressType, isDnsName, isUnder } from '../basics/names.ts';
import { atOnce, type Steps } from '../basics/steps.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Settings } from '../cluster/settings.ts';
import { registryOf } from '../ingress/public-ca.ts';
import type { Group } from '../probes/groups.ts';
import { type HostProbe, idOf } from '../probes/probe.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import { askableSuffixes } from '../topology/questions.ts';
import { membersOn, type Topology } from '../topology/topology.ts';
import { createRing } from './ring.ts';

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

/** A wildcard has no name to resolve. All that can be wrong with one is its certificate. */
function isProbed(host: HostInfo): boolean {
  return !host.name.startsWith('*.') || host.certificate !== undefined || host.acme?.method !== undefined;
}

const corefilesOf = memoized((pods: Inventory['dnsPods']) => distinct(pods.map(({ corefile }) => corefile)));

/** Such a host is answered by cluster DNS itself, whatever its authority says. */
function isInCorefile(corefiles: string[], name: string): boolean {
  const domain = registryOf(name)?.domain ?? name;
  return corefiles.some((corefile) => corefile.includes(domain));
}

/**
 * A group for each host, new and changed ones first. A sweep need not wait for the authority, but plants no denial
 * either. The memo only saves work.
 */
export function* planHostsInSteps(
  hosts: HostInfo[],
  { inventory, topology, settings, now }: HostPlanning,
  sweep = false,
  memo: Memo = createMemo(),
): Steps<Group[]> {
  const askers = createRing(
    membersOn(topology, 'pod').filter(({ reporting }) => reporting),
    ({ node }) => node,
  );
  const rounds = Math.max(LEAST_ROUNDS, Math.ceil(hosts.length / HOSTS_PER_ROUND));
  const publicResolvers = settings.publicResolvers.map((address) => ({ role: 'public', address, port: 53 }) as const);
  const corefiles = corefilesOf(inventory.dnsPods);
  const someReplicas = topology.dns.replicas.slice(0, REPLICAS_ASKED);
  const { domain = '' } = topology.dns;
  const shared = [settings, rounds, domain, corefiles.join()];
  const replicaList = JSON.stringify(someReplicas);
  const probed = hosts
    .filter((host) => isProbed(host) && !settings.excludedNamespaces.includes(host.namespace))
    .sort((a, b) => b.changedAt - a.changedAt);

  return yield* memo.eachInSteps('hosts', probed, (host) => {
    const [asker] = askers.after(host.name, 1);
    if (!asker?.resolver) return undefined;
    const { node, resolver, pod, state } = asker;
    const isNew = now < host.changedAt + settings.hostGraceMs;
    const asksReplicas = host.acme?.challenge !== undefined || hosts.length <= FEW_HOSTS;
    function make(): Group {
      const awaitsRecord = host.acme?.dns01?.failed === false;
      // A cache that has heard the host denied may deny the challenge's record below it too (RFC 8020).
      const settled = awaitsRecord ? 'unless-denied' : 'once';
      const sparing = isNew || host.namespace === '' ? (sweep ? 'unless-denied' : 'if-known') : settled;
      const urgent = isNew || awaitsRecord || host.acme?.challenge !== undefined;
      const searched = host.name.split('.').length <= resolver.ndots ? askableSuffixes(resolver) : [];
      const probe: HostProbe = {
        kind: 'host',
        id: idOf(`${node}/pod`, 'host', host.name),
        node,
        network: 'pod',
        host,
        server: nameserverOf(resolver),
        others: [...publicResolvers, ...(asksReplicas ? someReplicas : [])],
        searchNames: searched
          .filter((suffix) => !isUnder(suffix, domain))
          .map((suffix) => `${host.name}.${suffix}`)
          .filter(isDnsName),
        cachePolicy: isInCorefile(corefiles, host.name) ? 'always' : sparing,
        fetches: true,
        families: (pod?.addresses ?? [nameserverOf(resolver).address]).map(addressType),
        allowedRanges: settings.allowedRedirectRanges,
        stepTimeoutMs: settings.timeoutMs,
      };
      return [
        { probe, everyMs: (urgent ? Math.min(rounds, URGENT_ROUNDS) : rounds) * settings.roundMs, rotating: true },
      ];
    }
    const inputs = [host, node, state?.facts, pod, isNew, asksReplicas && replicaList, ...shared];
    return { key: host.name, inputs, make };
  });
}

export const planHosts = (...given: Parameters<typeof planHostsInSteps>): Group[] => atOnce(planHostsInSteps(...given));

/** When the next grace period ends, and with it the sparing of caches. */
export function nextGraceEnd({ inventory, settings, now }: HostPlanning): number {
  return inventory.hosts
    .map(({ changedAt }) => changedAt + settings.hostGraceMs)
    .reduce((next, end) => (end > now ? Math.min(next, end) : next), Number.POSITIVE_INFINITY);
}

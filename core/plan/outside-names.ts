// Questions that reach an upstream resolver. Their number does not grow with the cluster.

import { distinct, groupBy } from '../basics/collections.ts';
import { isDnsName, isIpAddress, isUnder } from '../basics/names.ts';
import type { Steps } from '../basics/steps.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { Group } from '../probes/groups.ts';
import type { PlannedProbe, Question } from '../probes/probe.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import {
  askableSuffixes,
  dialNameOf,
  outsideQuestion,
  suffixQuestion,
  upstreamQuestion,
} from '../topology/questions.ts';
import { type Asker, memberAt, poolOf } from '../topology/topology.ts';
import { comparableUpstreams } from '../topology/upstreams.ts';
import { BUDGET, type Context, every, perAsker, roundsWithin, watchersOf, within } from './context.ts';
import { createRing } from './ring.ts';

const ASKERS_PER_SUFFIX = 2;
const MAX_SUFFIXES = 64;
const AAAA_ASKERS = 2;
const COMPARED_NODE_NAMES = 3;
const MAX_COMPARED_NAMES = 16;

export function* planOutsideName(context: Context): Steps<Group[]> {
  const { settings, askers } = context;
  if (settings.outsideName === null) return [];
  const question = outsideQuestion(settings.outsideName);
  const viaNameservers = (network: 'pod' | 'host', asked: Question, perRound: number): Steps<Group[]> => {
    const rounds = roundsWithin(perRound, askers[network].length);
    const probesOf = (asker: Asker): PlannedProbe[] =>
      every(rounds, [dnsProbe(asker, nameserverOf(asker.resolver), asked)], settings);
    return perAsker(context, asked.purpose, askers[network], probesOf, [rounds]);
  };
  const byReplica = context.replicas.flatMap((replica) =>
    watchersOf(replica, context).map((asker) => dnsProbe(asker, replica, question)),
  );
  // A denial of AAAA shows only on a name that exists.
  const existing: Question = { purpose: 'aaaa-outside', name: `www.${settings.outsideName}`, type: 'AAAA' };
  const aaaa = context.rings.pod
    .after(existing.name, AAAA_ASKERS)
    .map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), existing));
  return [
    within(BUDGET.outsideByReplica, byReplica, settings),
    every(1, aaaa, settings),
    ...(yield* viaNameservers('pod', question, BUDGET.outsideByNode)),
    ...(yield* viaNameservers('host', { ...question, purpose: 'host-outside' }, BUDGET.outsideByHost)),
  ];
}

export function planSuffixes(context: Context): Group[] {
  const { topology, settings, askers } = context;
  const users = new Map<string, Asker[]>();
  for (const [resolver, group] of groupBy(
    askers.pod.filter(({ reporting }) => reporting),
    (asker) => asker.resolver,
  )) {
    for (const suffix of askableSuffixes(resolver)) users.set(suffix, (users.get(suffix) ?? []).concat(group));
  }
  const { replicas } = context;
  const reporting = askers.pod.filter((asker) => asker.reporting).length;
  const probes = [...users].slice(0, MAX_SUFFIXES).flatMap(([suffix, group]) =>
    (group.length === reporting ? context.rings.pod : createRing(group, ({ node }) => node))
      .after(suffix, ASKERS_PER_SUFFIX)
      .flatMap((asker, index, both) => {
        // Asking a replica too keeps this visible while the way through the Service is lossy.
        const near = replicas.filter(
          ({ node }) => poolOf(topology, settings, node) === poolOf(topology, settings, asker.node),
        );
        // One node's fault must not take both askers' ways.
        const apart = near.filter(({ node }) => both.every((each) => each.node !== node));
        const replica = near.find(({ node }) => node === asker.node) ?? apart[index % apart.length] ?? near[0];
        const direct = isUnder(suffix, topology.dns.domain ?? '') ? undefined : replica;
        return distinct([nameserverOf(asker.resolver), direct]).map((server) =>
          dnsProbe(asker, server, suffixQuestion(suffix)),
        );
      }),
  );
  return [within(BUDGET.suffixes, probes, settings)];
}

/** Where there are several, the names that this cluster is known to use are put to each. */
export function planUpstreams(context: Context): Group[] {
  const { inventory, topology, settings } = context;
  const upstreams = comparableUpstreams(context);
  const resolver = memberAt(topology, upstreams?.asker.node, 'host')?.resolver;
  if (!upstreams || !resolver) return [];
  const suffixes = askableSuffixes(resolver);
  const nodeNames = distinct([...topology.nodes.values()].slice(0, COMPARED_NODE_NAMES).map(dialNameOf));
  const used = inventory.services.filter(({ namespace }) => !settings.excludedNamespaces.includes(namespace));
  const names = distinct([
    ...settings.names.map(({ name }) => name),
    ...settings.targets.map(({ host }) => host),
    ...suffixes,
    ...nodeNames.map((name) => (name.includes('.') ? name : suffixes[0] && `${name}.${suffixes[0]}`)),
    settings.outsideName === null ? undefined : `www.${settings.outsideName}`,
    ...used.map(({ externalName }) => externalName),
  ]).filter((name) => isDnsName(name) && !isIpAddress(name) && upstreams.share(name));
  const probes = names
    .slice(0, MAX_COMPARED_NAMES)
    .flatMap((name) => upstreams.servers.map((server) => dnsProbe(upstreams.asker, server, upstreamQuestion(name))));
  return [within(BUDGET.upstreams, probes, settings)];
}

// Questions that reach an upstream resolver. Their number does not grow with the cluster.
import { addTo, distinct } from '../collections.ts';
import { isDnsName, isIpAddress, isUnder } from '../names.ts';
import { nameserverOf } from './cluster-dns.ts';
import { BUDGET, type Context, every, steadyReplicas, watchersOf, within } from './context.ts';
import { dnsProbe, type PlannedProbe, type Question } from './probe.ts';
import { askableSuffixes, dialNameOf, outsideQuestion, suffixQuestion, upstreamQuestion } from './questions.ts';
import { createRing } from './ring.ts';
import { type Asker, memberAt, poolOf } from './topology.ts';
import { comparableUpstreams } from './upstreams.ts';

const ASKERS_PER_SUFFIX = 2;
const MAX_SUFFIXES = 64;
const AAAA_ASKERS = 2;
const COMPARED_NODE_NAMES = 3;
const MAX_COMPARED_NAMES = 16;

export function planOutsideName(context: Context): PlannedProbe[] {
  const { settings, askers } = context;
  if (settings.outsideName === null) return [];
  const question = outsideQuestion(settings.outsideName);
  const byNode = askers.pod.map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), question));
  const byReplica = steadyReplicas(context).flatMap((replica) =>
    watchersOf(replica, context).map((asker) => dnsProbe(asker, replica, question)),
  );
  const byHost = askers.host.map((asker) =>
    dnsProbe(asker, nameserverOf(asker.resolver), { ...question, purpose: 'host-outside' }),
  );
  // A denial of AAAA shows only on a name that exists.
  const existing: Question = { purpose: 'aaaa-outside', name: `www.${settings.outsideName}`, type: 'AAAA' };
  const aaaa = context.rings.pod
    .after(existing.name, AAAA_ASKERS)
    .map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), existing));
  return [
    ...within(BUDGET.outsideByNode, byNode, settings),
    ...within(BUDGET.outsideByReplica, byReplica, settings),
    ...within(BUDGET.outsideByHost, byHost, settings),
    ...every(1, aaaa, settings),
  ];
}

export function planSuffixes(context: Context): PlannedProbe[] {
  const { topology, settings, askers } = context;
  const users = new Map<string, Asker[]>();
  for (const asker of askers.pod) {
    if (asker.reporting) for (const suffix of askableSuffixes(asker.resolver)) addTo(users, suffix, asker);
  }
  const replicas = steadyReplicas(context);
  const probes = [...users].slice(0, MAX_SUFFIXES).flatMap(([suffix, group]) =>
    createRing(group, ({ node }) => node)
      .after(suffix, ASKERS_PER_SUFFIX)
      .flatMap((asker, index) => {
        // Asking a replica too keeps this visible while the way through the Service is lossy.
        const near = replicas.filter(
          ({ node }) => poolOf(topology, settings, node) === poolOf(topology, settings, asker.node),
        );
        const replica = near.find(({ node }) => node === asker.node) ?? near[index % near.length];
        const direct = isUnder(suffix, topology.dns.domain ?? '') ? undefined : replica;
        return distinct([nameserverOf(asker.resolver), direct]).map((server) =>
          dnsProbe(asker, server, suffixQuestion(suffix)),
        );
      }),
  );
  return within(BUDGET.suffixes, probes, settings);
}

/** Where there are several, the names that this cluster is known to use are put to each. */
export function planUpstreams(context: Context): PlannedProbe[] {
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
  return within(BUDGET.upstreams, probes, settings);
}

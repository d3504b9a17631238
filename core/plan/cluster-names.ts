// Questions that cluster DNS answers by itself.

import { addTo, compact, distinct, groupBy } from '../basics/collections.ts';
import type { Recipe } from '../basics/memo.ts';
import type { Steps } from '../basics/steps.ts';
import type { ServiceInfo } from '../cluster/inventory.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { Group } from '../probes/groups.ts';
import type { DnsProbe, DnsServer, PlannedProbe, Question } from '../probes/probe.ts';
import { domainOf, nameserverOf } from '../topology/cluster-dns.ts';
import { aaaaQuestion, serviceName, serviceQuestions } from '../topology/questions.ts';
import { type Asker, poolOf } from '../topology/topology.ts';
import { type Context, every, isLarge, perAsker, watchersOf } from './context.ts';
import { createRing, type Ring } from './ring.ts';

const SAMPLED_REPLICAS = 2;
export const ROTATING_EVERY_ROUNDS = 2;
// Each sticks to one replica, and only a socket whose replica is replaced can go stale.
const LONG_LIVED_SOCKETS = 3;
const CHANGED_SERVICES = 2;
// Longer than a cache keeps a Service's old answer.
const SETTLED_MS = 60_000;
const MANY_REPLICAS = 16;

/** Rounds between runs, in a small cluster and in a large one, where the many nodes make up for it. */
const PACE = {
  sampled: [1, 4],
  pastCache: [1, 4],
  costly: [2, 6],
  style: [1, 6],
  // Within the two minutes for which the kernel remembers a flow.
  longLived: [2, 6],
} as const;

function paced(context: Context, pace: keyof typeof PACE, probes: DnsProbe[]): PlannedProbe[] {
  return every(PACE[pace][isLarge(context) ? 1 : 0], probes, context.settings);
}

/** Each node asks a sample of the replicas, and each replica is asked from near and far. */
export function* planReplicas(context: Context): Steps<Group[]> {
  const { topology, settings, askers, replicas } = context;
  const { question } = topology.dns;
  if (!question) return [];
  // A pool that has replicas of its own need not reach the others'.
  const ringOf = (group: DnsServer[]): Ring<DnsServer> => createRing(group, ({ address }) => address);
  const byPool = groupBy(replicas, ({ node }) => poolOf(topology, settings, node));
  const rings = new Map([...byPool].map(([pool, group]) => [pool, ringOf(group)]));
  const anyReplica = ringOf(replicas);
  const watched = new Map<string, DnsServer[]>();
  for (const replica of replicas) for (const { node } of watchersOf(replica, context)) addTo(watched, node, replica);

  return yield* context.memo.eachInSteps(`replicas ${topology.family}`, askers.pod, (asker) => {
    const own = watched.get(asker.node) ?? [];
    const ring = rings.get(poolOf(topology, settings, asker.node)) ?? anyReplica;
    const sample = ring.after(asker.node, SAMPLED_REPLICAS).filter((replica) => !own.includes(replica));
    const ask = (servers: DnsServer[], asked: Question, transport?: 'tcp'): DnsProbe[] =>
      servers.map((server) => dnsProbe(asker, server, asked, transport));
    const bypassed = topology.dns.serviceServer?.address !== nameserverOf(asker.resolver).address;
    const service = distinct([replicas.length > 0 && bypassed ? topology.dns.serviceServer : undefined]);
    const make = (): Group =>
      compact([
        ...every(1, ask(own, question), settings),
        ...paced(context, 'sampled', ask(sample, question)),
        ...paced(context, 'pastCache', ask(service, question)),
        ...paced(context, 'costly', [
          ...ask(own, question, 'tcp'),
          ...(question.type === 'A' ? ask(own, aaaaQuestion(question)) : []),
        ]),
      ]);
    const servers = [...own, ...sample].flatMap(({ address, port, node, pod }) => [address, port, node, pod]);
    return { key: asker.node, inputs: [own.length, service.length, ...servers], make };
  });
}

function ownDomainQuestion({ inventory, topology }: Context, asker: Asker, question: Question): Question[] {
  const own = domainOf(asker.resolver, inventory.namespace);
  if (own === undefined || own === topology.dns.domain) return [];
  return [{ ...question, purpose: 'own-domain', name: `kubernetes.default.svc.${own}` }];
}

/** Through each pod's own nameserver, in each way that applications ask. */
export function* planNameservers(context: Context): Steps<Group[]> {
  const { question } = context.topology.dns;
  if (!question) return [];
  const styles: Question[] = [
    { ...question, purpose: 'paired' },
    ...(question.type === 'A' ? [aaaaQuestion(question)] : []),
  ];
  const sockets = Array.from(
    { length: isLarge(context) ? 1 : LONG_LIVED_SOCKETS },
    (_, slot): Question => ({ ...question, purpose: 'long-lived', slot }),
  );
  return yield* perAsker(context, 'nameservers', context.askers.pod, (asker) => {
    const ask = (questions: Question[], transport?: 'tcp'): DnsProbe[] =>
      questions.map((each) => dnsProbe(asker, nameserverOf(asker.resolver), each, transport));
    return [
      ...every(1, ask([question, ...ownDomainQuestion(context, asker, question)]), context.settings),
      ...paced(context, 'costly', ask([question], 'tcp')),
      ...paced(context, 'style', ask(styles)),
      ...paced(context, 'longLived', ask(sockets)),
    ];
  });
}

export function* planHostsToService(context: Context): Steps<Group[]> {
  const { question, serviceServer, replicas } = context.topology.dns;
  if (!question || !serviceServer || replicas.length === 0) return [];
  return yield* perAsker(context, 'from-host', context.askers.host, (asker) =>
    paced(context, 'style', [dnsProbe(asker, serviceServer, { ...question, purpose: 'from-host' })]),
  );
}

/** What changed before this has settled. It moves once a minute. */
export const settledBy = (now: number): number => (Math.floor(now / SETTLED_MS) - 1) * SETTLED_MS;

/** When `lastChanged` may next differ, though no Service changes. */
export function nextSettling({ inventory, now }: Pick<Context, 'inventory' | 'now'>): number {
  const settled = settledBy(now);
  return inventory.services.some(({ changedAt }) => changedAt >= settled)
    ? settled + 2 * SETTLED_MS
    : Number.POSITIVE_INFINITY;
}

/** A replica that has lost the API is wrong about just these. Under churn the newest are always too new to judge. */
function lastChanged(services: ServiceInfo[], context: Context): ServiceInfo[] {
  function newestBefore(limit: number): ServiceInfo[] {
    let newest: ServiceInfo[] = [];
    for (const service of services) {
      const { clusterIps, readyEndpoints, changedAt } = service;
      const isNewer = changedAt > (newest[CHANGED_SERVICES - 1]?.changedAt ?? Number.NEGATIVE_INFINITY);
      if (isNewer && changedAt < limit && (clusterIps.length > 0 || readyEndpoints > 0))
        newest = [...newest, service].sort((a, b) => b.changedAt - a.changedAt).slice(0, CHANGED_SERVICES);
    }
    return newest;
  }
  const settled = settledBy(context.now);
  // Each new choice is sent to an agent for every replica, so with many of those it is made once a minute.
  const isPaced = context.replicas.length > MANY_REPLICAS;
  return distinct([
    ...newestBefore(isPaced ? settled + SETTLED_MS : Number.POSITIVE_INFINITY),
    ...newestBefore(settled),
  ]);
}

export function* planServices(context: Context): Steps<Group[]> {
  const { inventory, topology, settings, rings } = context;
  const { domain, question: clusterQuestion } = topology.dns;
  if (domain === undefined) return [];
  const services = inventory.services.filter(({ namespace }) => !settings.excludedNamespaces.includes(namespace));
  const questionsOf = (group: ServiceInfo[]): Question[] =>
    group.flatMap((service) => serviceQuestions(service, domain)).filter(({ name }) => name !== clusterQuestion?.name);
  function recipeOf(service: ServiceInfo): Recipe<Group> | undefined {
    const key = serviceName(service, domain as string);
    const [asker] = rings.pod.after(key, 1);
    if (!asker) return undefined;
    const probes = (): DnsProbe[] =>
      questionsOf([service]).map((question) => dnsProbe(asker, nameserverOf(asker.resolver), question));
    return {
      key,
      inputs: [service, asker.state?.facts],
      make: () => every(ROTATING_EVERY_ROUNDS, probes(), settings, true),
    };
  }
  const shared = yield* context.memo.eachInSteps('services', services, recipeOf, [rings.pod, domain]);
  const changed = lastChanged(services, context);
  const askReplicas = (questions: Question[]): DnsProbe[] =>
    context.replicas.flatMap((replica) =>
      watchersOf(replica, context)
        .slice(0, 1)
        .flatMap((asker) => questions.map((question) => dnsProbe(asker, replica, question))),
    );
  const direct = context.memo.one({
    key: 'changed services',
    inputs: [topology, ...changed],
    make: () => paced(context, 'costly', askReplicas(questionsOf(changed))),
  });
  return [...shared, direct];
}

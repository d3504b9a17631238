import { addTo, distinct, groupBy } from '../collections.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { isUnder } from '../names.ts';
import type { Settings } from '../settings.ts';
import { nameserverOf } from './cluster-dns.ts';
import { extraProbes } from './extras.ts';
import { nextGraceEnd, planHosts } from './hosts.ts';
import {
  type DnsServer,
  dnsProbe,
  echoProbe,
  kubeletDialProbe,
  type PlannedProbe,
  type Probe,
  reportProbe,
} from './probe.ts';
import { askableSuffixes, nodeNameQuestion, outsideQuestion, serviceQuestions, suffixQuestion } from './questions.ts';
import { createRing, type Ring } from './ring.ts';
import { type Asker, dialPodOf, type Member, memberAt, membersOn, poolOf, type Topology } from './topology.ts';

export interface Plan {
  probes: PlannedProbe[];
  /** The least time between two rotating probes of one agent. */
  rotationGapMs: number;
  /** When it must be made again, even if nothing changes. */
  validUntil: number;
}

// With three, each node has six neighbours: enough to tell the node at fault from those that complain.
const SUCCESSORS = 3;
const SAMPLED_REPLICAS = 2;
const ASKERS_PER_SUFFIX = 2;
const MAX_SUFFIXES = 64;
// TCP costs several times what UDP does, and seldom breaks alone.
const TCP_EVERY_ROUNDS = 3;
const ROTATING_EVERY_ROUNDS = 2;
// From this size on, the DNS load stays under one query a second a node.
const LARGE_CLUSTER_NODES = 100;
// Cluster-wide, per round. At the default round the uncached ones add up to 18 queries a second.
const BUDGET = { outsideByNode: 20, outsideByReplica: 30, suffixes: 20, nodeNames: 10, kubeletDials: 5, extras: 10 };

interface Context {
  inventory: Inventory;
  topology: Topology;
  settings: Settings;
  askers: Record<'pod' | 'host', Asker[]>;
  /** Of the agents that report, since work given to a silent one is not done. */
  rings: Record<'pod' | 'host', Ring<Asker>>;
}

function every(rounds: number, probes: Probe[], { roundMs }: Settings, rotating = false): PlannedProbe[] {
  return probes.map((probe) => ({ probe, everyMs: rounds * roundMs, rotating }));
}

/** A power of two, so that a cluster that grows by one node seldom changes every plan. */
function roundsWithin(perRound: number, count: number): number {
  return 2 ** Math.max(0, Math.ceil(Math.log2(count / perRound)));
}

function within(perRound: number, probes: Probe[], settings: Settings): PlannedProbe[] {
  return every(roundsWithin(perRound, probes.length), probes, settings);
}

function planPaths({ topology, settings }: Context): PlannedProbe[] {
  const pools = groupBy(
    topology.members.values(),
    ({ node, network }) => `${network} ${poolOf(topology, settings, node)}`,
  );
  return [...pools.values()].flatMap((members) => {
    const ring = createRing(distinct(members.map(({ echo }) => echo)), ({ node }) => node);
    return members.flatMap((member) =>
      (member.state ? ring.after(member.node, SUCCESSORS) : []).flatMap((peer) => [
        ...every(1, [echoProbe(member, peer, 'udp')], settings),
        ...every(TCP_EVERY_ROUNDS, [echoProbe(member, peer, 'tcp')], settings),
      ]),
    );
  });
}

/** The agent beside a replica and one elsewhere, so that each replica is seen from near and far. */
function watchersOf(replica: DnsServer, { topology, settings, rings }: Context): Member[] {
  const beside = memberAt(topology, replica.node, 'pod');
  const pool = poolOf(topology, settings, replica.node);
  const elsewhere = rings.pod.after(
    replica.node ?? replica.address,
    1,
    ({ node }) => poolOf(topology, settings, node) === pool,
  );
  return distinct([beside?.resolver && beside, ...elsewhere]);
}

/** A replica on a node that is going away is expected to fall silent. */
function steadyReplicas({ inventory, topology }: Context): DnsServer[] {
  const going = new Set(inventory.nodes.filter(({ ready, leaving }) => !ready || leaving).map(({ name }) => name));
  return topology.dns.replicas.filter(({ node }) => node === undefined || !going.has(node));
}

function planClusterName(context: Context): PlannedProbe[] {
  const { topology, settings, askers } = context;
  const { question, serviceServer } = topology.dns;
  if (!question) return [];
  const replicas = steadyReplicas(context);
  // A pool that has replicas of its own need not reach the others'.
  const ringOf = (group: DnsServer[]): Ring<DnsServer> => createRing(group, ({ address }) => address);
  const byPool = groupBy(replicas, ({ node }) => poolOf(topology, settings, node));
  const rings = new Map([...byPool].map(([pool, group]) => [pool, ringOf(group)]));
  const anyReplica = ringOf(replicas);
  const watched = new Map<string, DnsServer[]>();
  for (const replica of replicas) for (const { node } of watchersOf(replica, context)) addTo(watched, node, replica);

  return askers.pod.flatMap((asker) => {
    const nameserver = nameserverOf(asker.resolver);
    const bypassed = replicas.length > 0 && serviceServer?.address !== nameserver.address ? serviceServer : undefined;
    const ring = rings.get(poolOf(topology, settings, asker.node)) ?? anyReplica;
    const sample = distinct([...ring.after(asker.node, SAMPLED_REPLICAS), ...(watched.get(asker.node) ?? [])]);
    const udp = distinct([nameserver, bypassed, ...sample]).map((server) => dnsProbe(asker, server, question));
    const tcp = dnsProbe(asker, nameserver, question, 'tcp');
    return [...every(1, udp, settings), ...every(TCP_EVERY_ROUNDS, [tcp], settings)];
  });
}

function planOutsideName(context: Context): PlannedProbe[] {
  const { settings, askers } = context;
  if (settings.outsideName === null) return [];
  const question = outsideQuestion(settings.outsideName);
  const byNode = askers.pod.map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), question));
  const byReplica = steadyReplicas(context).flatMap((replica) =>
    watchersOf(replica, context).map((asker) => dnsProbe(asker, replica, question)),
  );
  return [...within(BUDGET.outsideByNode, byNode, settings), ...within(BUDGET.outsideByReplica, byReplica, settings)];
}

function planSuffixes(context: Context): PlannedProbe[] {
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

function planServices({ inventory, topology, settings, rings }: Context): PlannedProbe[] {
  const { domain, question: clusterQuestion } = topology.dns;
  if (domain === undefined) return [];
  const probes = inventory.services
    .filter(({ namespace }) => !settings.excludedNamespaces.includes(namespace))
    .flatMap((service) => serviceQuestions(service, domain))
    .filter(({ name }) => name !== clusterQuestion?.name)
    .flatMap((question) =>
      rings.pod.after(question.name, 1).map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), question)),
    );
  return every(ROTATING_EVERY_ROUNDS, probes, settings, true);
}

function planNodeNames({ topology, settings, rings }: Context): PlannedProbe[] {
  const names: Probe[] = [];
  const dials: Probe[] = [];
  for (const node of topology.nodes.values()) {
    // Another node asks, as the API server would: a host often knows its own name from its hosts file.
    const asker = rings.host.after(node.name, 1)[0] ?? rings.host.after('', 1)[0];
    const question = asker && nodeNameQuestion(node, asker.resolver);
    if (question) names.push(dnsProbe(asker, nameserverOf(asker.resolver), question));
    const pod = dialPodOf(topology, node.name);
    if (pod) dials.push(kubeletDialProbe(node.name, pod));
  }
  const rounds = (perRound: number): number =>
    Math.max(ROTATING_EVERY_ROUNDS, roundsWithin(perRound, topology.nodes.size));
  return [
    ...every(rounds(BUDGET.nodeNames), names, settings, true),
    ...every(rounds(BUDGET.kubeletDials), dials, settings, true),
  ];
}

function planExtras({ settings, rings }: Context): PlannedProbe[] {
  const probes = extraProbes(settings, rings.pod);
  return every(Math.max(ROTATING_EVERY_ROUNDS, roundsWithin(BUDGET.extras, probes.length)), probes, settings);
}

/** What is probed steadily. Its size grows with nodes plus names, never their product. */
export function plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Plan {
  if (settings.paused) return { probes: [], rotationGapMs: settings.roundMs, validUntil: Number.POSITIVE_INFINITY };
  const askersOn = (network: 'pod' | 'host'): Asker[] =>
    membersOn(topology, network).filter((member): member is Asker => member.resolver !== undefined);
  const ringOf = (group: Asker[]): Ring<Asker> =>
    createRing(
      group.filter(({ reporting }) => reporting),
      ({ node }) => node,
    );
  const askers = { pod: askersOn('pod'), host: askersOn('host') };
  const context = {
    inventory,
    topology,
    settings,
    askers,
    rings: { pod: ringOf(askers.pod), host: ringOf(askers.host) },
  };

  return {
    probes: [
      every(1, [...topology.members.values()].map(reportProbe), settings),
      ...[planPaths, planClusterName, planOutsideName, planSuffixes, planServices, planNodeNames, planExtras].map(
        (part) => part(context),
      ),
      planHosts(inventory.hosts, { inventory, topology, settings, now }),
    ].flat(),
    validUntil: nextGraceEnd({ inventory, topology, settings, now }),
    rotationGapMs: Math.round(settings.roundMs * (topology.nodes.size < LARGE_CLUSTER_NODES ? 0.1 : 2)),
  };
}

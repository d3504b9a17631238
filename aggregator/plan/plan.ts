import type { Inventory } from '../inventory/inventory.ts';
import type { Settings } from '../settings.ts';
import { nameserverOf } from './cluster-dns.ts';
import {
  planHostsToService,
  planNameservers,
  planReplicas,
  planServices,
  ROTATING_EVERY_ROUNDS,
} from './cluster-names.ts';
import { BUDGET, type Context, every, isLarge, roundsWithin } from './context.ts';
import { extraProbes } from './extras.ts';
import { nextGraceEnd, planHosts } from './hosts.ts';
import { planOutsideName, planSuffixes, planUpstreams } from './outside-names.ts';
import { planKernelState, planPaths, podsInFamily } from './paths.ts';
import { dnsProbe, kubeletDialProbe, levelOf, type PlannedProbe, type Probe, reportProbe } from './probe.ts';
import { nodeNameQuestion } from './questions.ts';
import { createRing, type Ring } from './ring.ts';
import { type Asker, dialPodOf, levelAt, type Member, membersOn, type Topology } from './topology.ts';

export interface Plan {
  probes: PlannedProbe[];
  /** The least time between two rotating probes of one agent. */
  rotationGapMs: number;
  /** When it must be made again, even if nothing changes. */
  validUntil: number;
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

function withAskers(known: Omit<Context, 'askers' | 'rings'>, pods: Member[]): Context {
  const askersOf = (members: Member[]): Asker[] =>
    members.filter((member): member is Asker => member.resolver !== undefined);
  const ringOf = (group: Asker[]): Ring<Asker> =>
    createRing(
      group.filter(({ reporting }) => reporting),
      ({ node }) => node,
    );
  const askers = { pod: askersOf(pods), host: askersOf(membersOn(known.topology, 'host')) };
  return { ...known, askers, rings: { pod: ringOf(askers.pod), host: ringOf(askers.host) } };
}

/** Each family is probed by its own addresses, so that neither can stand in for the other. */
function planSecondFamily(context: Context): PlannedProbe[] {
  const topology = context.topology.secondFamily;
  if (!topology) return [];
  const pods = podsInFamily(topology);
  const second = withAskers({ ...context, topology }, pods);
  return [...planPaths(second, pods), ...planReplicas(second)];
}

const PARTS: ((context: Context) => PlannedProbe[])[] = [
  ({ topology, settings }) => every(1, [...topology.members.values()].map(reportProbe), settings),
  planPaths,
  planNameservers,
  planReplicas,
  planSecondFamily,
  planKernelState,
  planHostsToService,
  planOutsideName,
  planSuffixes,
  planUpstreams,
  planServices,
  planNodeNames,
  planExtras,
  (context) => planHosts(context.inventory.hosts, context),
];

/** What is probed steadily. Its size grows with nodes plus names, never their product. */
export function plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Plan {
  if (settings.paused) return { probes: [], rotationGapMs: settings.roundMs, validUntil: Number.POSITIVE_INFINITY };
  const context = withAskers({ inventory, topology, settings, now }, membersOn(topology, 'pod'));
  return {
    probes: PARTS.flatMap((part) => part(context)).filter(
      ({ probe }) => levelOf(probe) === 0 || levelOf(probe) <= levelAt(topology, probe),
    ),
    validUntil: nextGraceEnd(context),
    rotationGapMs: Math.round(settings.roundMs * (isLarge(context) ? 2 : 0.1)),
  };
}

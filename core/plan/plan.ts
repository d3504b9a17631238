import { compact } from '../basics/collections.ts';
import { createMemo, type Recipe } from '../basics/memo.ts';
import { atOnce, type Steps } from '../basics/steps.ts';
import type { Inventory } from '../cluster/inventory.ts';
import { agentId } from '../cluster/origin.ts';
import type { Settings } from '../cluster/settings.ts';
import { dnsProbe } from '../kinds/dns.ts';
import { kubeletDialProbe } from '../kinds/kubelet-dial.ts';
import { reportProbe } from '../kinds/report.ts';
import type { Group } from '../probes/groups.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import { apiService, ownService } from '../topology/known-services.ts';
import { nodeNameQuestion } from '../topology/questions.ts';
import { type Asker, dialPodOf, type Member, membersOn, type Topology } from '../topology/topology.ts';
import {
  nextSettling,
  planHostsToService,
  planNameservers,
  planReplicas,
  planServices,
  ROTATING_EVERY_ROUNDS,
  settledBy,
} from './cluster-names.ts';
import { BUDGET, type Context, every, isLarge, roundsWithin } from './context.ts';
import { planCorefile } from './corefile.ts';
import { planEgress } from './egress.ts';
import { extraProbes } from './extras.ts';
import { nextGraceEnd, planHostsInSteps } from './ingress.ts';
import { planOutsideName, planSuffixes, planUpstreams } from './outside-names.ts';
import { planKernelState, planPaths, podsInFamily } from './paths.ts';
import { planServicePorts, planWebhooks } from './ports.ts';
import { createRing, type Ring } from './ring.ts';
import { planServicePaths } from './services.ts';

export interface Plan {
  groups: readonly Group[];
  /** The least time between two rotating probes of one agent. */
  rotationGapMs: number;
  /** When it must be made again, even if nothing changes. */
  validUntil: number;
}

function* planReports({ topology, settings, memo }: Context): Steps<Group[]> {
  const recipeOf = (member: Member): Recipe<Group> => ({
    key: agentId(member),
    inputs: [],
    make: () => every(1, [reportProbe(member)], settings),
  });
  return yield* memo.eachInSteps('reports', topology.members.values(), recipeOf, []);
}

function* planNodeNames({ topology, settings, rings, memo }: Context): Steps<Group[]> {
  const rounds = (perRound: number): number =>
    Math.max(ROTATING_EVERY_ROUNDS, roundsWithin(perRound, topology.nodes.size));
  const [nameRounds, dialRounds] = [rounds(BUDGET.nodeNames), rounds(BUDGET.kubeletDials)];
  return yield* memo.eachInSteps('node names', topology.nodes.values(), (node) => {
    // Another node asks, as the API server would: a host often knows its own name from its hosts file.
    const asker = rings.host.after(node.name, 1)[0] ?? rings.host.after('', 1)[0];
    const pod = dialPodOf(topology, node.name);
    function make(): Group {
      const question = asker && nodeNameQuestion(node, asker.resolver);
      return compact([
        ...every(nameRounds, question ? [dnsProbe(asker, nameserverOf(asker.resolver), question)] : [], settings, true),
        ...every(dialRounds, pod ? [kubeletDialProbe(node.name, pod)] : [], settings, true),
      ]);
    }
    return { key: node.name, inputs: [node, asker?.state?.facts, pod, nameRounds, dialRounds], make };
  });
}

function planExtras({ settings, rings }: Context): Group[] {
  const probes = extraProbes(settings, rings.pod);
  return [every(Math.max(ROTATING_EVERY_ROUNDS, roundsWithin(BUDGET.extras, probes.length)), probes, settings)];
}

type Known = Pick<Context, 'inventory' | 'topology' | 'settings' | 'now' | 'memo'>;

function surroundings({ inventory, topology }: Known, pods: Member[]): Omit<Context, keyof Known> {
  const askersOf = (members: Member[]): Asker[] =>
    members.filter((member): member is Asker => member.resolver !== undefined);
  const ringOf = (group: Asker[]): Ring<Asker> =>
    createRing(
      group.filter(({ reporting }) => reporting),
      ({ node }) => node,
    );
  const askers = { pod: askersOf(pods), host: askersOf(membersOn(topology, 'host')) };
  const going = new Set(inventory.nodes.filter(({ ready, leaving }) => !ready || leaving).map(({ name }) => name));
  return {
    askers,
    rings: { pod: ringOf(askers.pod), host: ringOf(askers.host) },
    replicas: topology.dns.replicas.filter(({ node }) => node === undefined || !going.has(node)),
  };
}

/** Each family is probed by its own addresses, so that neither can stand in for the other. */
function* planSecondFamily(context: Context): Steps<Group[]> {
  const topology = context.topology.secondFamily;
  if (!topology) return [];
  const pods = podsInFamily(topology);
  const second = { ...context, topology, ...surroundings({ ...context, topology }, pods) };
  return [...(yield* planPaths(second, pods)), ...(yield* planReplicas(second))];
}

type Part = (context: Context) => Group[] | Steps<Group[]>;

/** These follow from the topology alone. */
const NODE_PARTS: Part[] = [
  planReports,
  planPaths,
  planNameservers,
  planReplicas,
  planSecondFamily,
  planKernelState,
  planHostsToService,
  planOutsideName,
  planSuffixes,
  planNodeNames,
  planExtras,
];

/** What is probed steadily. Its size grows with nodes plus names, never their product. */
export function plan(inventory: Inventory, topology: Topology, settings: Settings, now: number): Plan {
  return atOnce(planInSteps({ inventory, topology, settings, now, memo: createMemo() }));
}

/** The memo only saves work. */
export function* planInSteps({ inventory, topology, settings, now, memo: outer }: Known): Steps<Plan> {
  if (settings.paused) return { groups: [], rotationGapMs: settings.roundMs, validUntil: Number.POSITIVE_INFINITY };
  const large = isLarge({ topology });
  const { question, serviceServer } = topology.dns;
  const clusterDns = JSON.stringify([question, serviceServer, topology.secondFamily?.dns.serviceServer]);
  const memo = outer.one({ key: 'memo', inputs: [settings, large, clusterDns], make: createMemo });
  const known = { inventory, topology, settings, now, memo };
  const around = () => surroundings(known, membersOn(topology, 'pod'));
  const context = { ...known, ...memo.one({ key: 'askers', inputs: [topology], make: around }) };
  const parts: Group[][] = [];
  function* add(key: string, inputs: unknown[], part: Part): Steps {
    const kept = memo.one({ key, inputs: [topology, ...inputs], make: (): { groups?: Group[] } => ({}) });
    if (!kept.groups) {
      yield;
      const made = part(context);
      kept.groups = Array.isArray(made) ? made : yield* made;
    }
    parts.push(kept.groups);
  }

  for (const [index, part] of NODE_PARTS.entries()) yield* add(`nodes ${index}`, [], part);
  yield* add('services', [inventory.services, settledBy(now)], planServices);
  yield* add('corefile', [inventory.dnsPods], planCorefile);
  yield* add('egress', [inventory.dnsPods], planEgress);
  yield* add('service paths', [JSON.stringify([apiService(inventory), ownService(inventory)])], planServicePaths);
  yield* add('service ports', [inventory.servicePorts, inventory.policies], planServicePorts);
  yield* add('webhooks', [inventory.webhooks], planWebhooks);
  const graceEnd = nextGraceEnd(context);
  yield* add('hosts', [inventory.hosts, inventory.dnsPods, graceEnd], () =>
    planHostsInSteps(inventory.hosts, context, false, memo),
  );
  return {
    groups: ([] as Group[]).concat(...parts, planUpstreams(context)),
    validUntil: Math.min(graceEnd, nextSettling(context)),
    rotationGapMs: Math.round(settings.roundMs * (large ? 2 : 0.1)),
  };
}

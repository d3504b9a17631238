import type { Inventory, NodeInfo, Restrictions } from '../../core/cluster/inventory.ts';
import type { Policy } from '../../core/cluster/network-policy.ts';
import { type AgentRecord, daemonSetProblems, joinAgentPods, type Warning } from './agent-pods.ts';
import { type Corefile, type DnsCandidate, joinDnsPods } from './dns-pods.ts';
import { createHostStore, type HostCollections } from './ingress/host-store.ts';
import { solverServices } from './ingress/solvers.ts';
import { createBackendJoin } from './ingress-backends.ts';
import { createNetworkJoin, type NetworkSources } from './network/join.ts';
import { type Collection, type CollectionState, NOT_INSTALLED } from './objects/collection.ts';
import { derive, keepIfSame, keepPods } from './objects/unchanged.ts';
import { createServiceJoin } from './service-join.ts';
import { createServicePortJoin } from './service-ports.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';
import { joinSetupFailures, type SetupEvent } from './setup-failures.ts';
import { joinWebhooks, MAX_WEBHOOKS } from './webhook-join.ts';
import type { WebhookRecord } from './webhooks.ts';

export interface Sources extends HostCollections {
  nodes: Collection<NodeInfo>;
  services: Collection<ServiceRecord>;
  slices: Collection<SliceRecord>;
  agents: Collection<AgentRecord>;
  warnings: Collection<Warning>;
  setupEvents: Collection<SetupEvent>;
  dnsCandidates: Collection<DnsCandidate>;
  corefiles: Collection<Corefile>;
  policies: Collection<Policy>;
  validating: Collection<WebhookRecord[]>;
  mutating: Collection<WebhookRecord[]>;
  apiServices: Collection<WebhookRecord[]>;
  network?: NetworkSources;
}

type Listed = Exclude<keyof Sources, 'network'>;

/** `name` is what a gap calls it. One that is not essential adds detail, and never makes the inventory stale. */
const ROLES: Record<Listed, { name: string; essential: boolean }> = {
  nodes: { name: 'nodes', essential: true },
  services: { name: 'services', essential: true },
  slices: { name: 'endpointslices', essential: true },
  agents: { name: 'agent pods', essential: true },
  warnings: { name: 'events', essential: false },
  setupEvents: { name: "events about pods' networks", essential: false },
  dnsCandidates: { name: 'DNS pods', essential: false },
  corefiles: { name: 'DNS configmaps', essential: false },
  policies: { name: "whydns's networkpolicies", essential: false },
  validating: { name: 'validating webhooks', essential: false },
  mutating: { name: 'mutating webhooks', essential: false },
  apiServices: { name: 'aggregated APIs', essential: false },
  ingresses: { name: 'ingresses', essential: false },
  ingressClasses: { name: 'ingressclasses', essential: false },
  gateways: { name: 'gateways', essential: false },
  httpRoutes: { name: 'httproutes', essential: false },
  routes: { name: 'OpenShift routes', essential: false },
  certificates: { name: 'certificates', essential: false },
  requests: { name: 'certificaterequests', essential: false },
  orders: { name: 'orders', essential: false },
  challenges: { name: 'challenges', essential: false },
  issuers: { name: 'issuers', essential: false },
  clusterIssuers: { name: 'clusterissuers', essential: false },
  hostEvents: { name: 'ingress events', essential: false },
};

const BRIEF_ABSENCE_MS = 10_000;

/** Joins the sources when asked, so a burst of changes costs one join. */
export function createStore(
  sources: Sources,
  place: Pick<Inventory, 'namespace' | 'aggregatorNode' | keyof Restrictions>,
  now: () => number = Date.now,
): () => Inventory {
  const { nodes, services, slices, agents, warnings, dnsCandidates, corefiles, policies } = sources;
  const joinServices = createServiceJoin();
  let pastFirstListing = false;
  let loaded = false;
  let current: Inventory | undefined;

  const joined = {
    services: derive((records: ServiceRecord[], sliceRecords: SliceRecord[], bothListed: boolean) => {
      const serviceInfos = joinServices(records, sliceRecords, pastFirstListing ? now() : undefined);
      pastFirstListing = bothListed;
      return serviceInfos;
    }),
    agentPods: derive(joinAgentPods, keepPods),
    daemonSetProblems: derive(daemonSetProblems, keepIfSame),
    setupFailures: derive(joinSetupFailures, keepIfSame),
    dnsPods: derive(joinDnsPods, keepPods),
    network: sources.network && createNetworkJoin(sources.network),
    solvers: derive(solverServices, keepIfSame),
    servicePorts: createServicePortJoin(place.namespace),
    registered: derive((...kinds: WebhookRecord[][][]) => kinds.flat(2)),
    webhooks: derive(joinWebhooks, keepIfSame),
    hosts: createHostStore(sources, now, createBackendJoin(services, slices)),
  };

  return () => {
    const states = (Object.keys(ROLES) as Listed[]).map((key) => ({ ...ROLES[key], ...sources[key].state() }));
    const essential = states.filter((it) => it.essential);
    loaded ||= essential.every(isSettled);
    // What was denied from the start is missing, not old.
    const breaks = essential.flatMap((it) => (it.listed || it.gap === undefined ? (it.brokenSince ?? []) : []));
    const gaps = states.flatMap(({ name, gap, essential }) =>
      gap === undefined || (gap === NOT_INSTALLED && !essential) ? [] : [{ resource: name, reason: gap }],
    );
    const bothListed = services.state().listed && isSettled(slices.state());
    const joinedServices = joined.services(services.items(), slices.items(), bothListed);
    const { hosts, gap } = joined.hosts(joined.solvers(services.items(), joinedServices));
    if (gap !== undefined) gaps.push({ resource: 'hosts', reason: gap });
    const { validating, mutating, apiServices } = sources;
    const registered = joined.registered(validating.items(), mutating.items(), apiServices.items());
    if (registered.length > MAX_WEBHOOKS)
      gaps.push({ resource: 'webhooks', reason: `Only the first ${MAX_WEBHOOKS} are checked.` });
    const staleSince = breaks.length > 0 ? Math.min(...breaks) : undefined;
    // A watch that has just resumed may break again at once, so the inventory need not have been fresh in between.
    const isBack = staleSince !== current?.staleSince && now() - (current?.staleSince ?? Infinity) > BRIEF_ABSENCE_MS;
    const next: Inventory = {
      ...place,
      loaded,
      incomplete: essential.some((it) => !it.listed && it.gap !== undefined) || undefined,
      staleSince,
      regainedAt: isBack ? now() : current?.regainedAt,
      gaps: keepIfSame(current?.gaps, gaps),
      nodes: nodes.items(),
      services: joinedServices,
      agentPods: joined.agentPods(agents.items(), warnings.items()),
      daemonSetProblems: joined.daemonSetProblems(agents.items(), warnings.items()),
      dnsPods: joined.dnsPods(dnsCandidates.items(), corefiles.items(), services.items()),
      hosts,
      network: joined.network?.(),
      setupFailures: joined.setupFailures(sources.setupEvents.items()),
      servicePorts: joined.servicePorts(slices.items(), nodes.items()),
      webhooks: joined.webhooks(registered, services.items(), slices.items(), nodes.items()),
      policies: policies.state().listed && policies.state().gap === undefined ? policies.items() : undefined,
    };
    const keys = Object.keys(next) as (keyof Inventory)[];
    if (!current || keys.some((key) => next[key] !== current?.[key])) current = next;
    return current;
  };
}

function isSettled(state: CollectionState): boolean {
  return state.listed || state.gap !== undefined;
}

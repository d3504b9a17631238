// Narrows the plan to what a sweep was asked about.

import { addTo, distinct, memoized } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { type Steps, visit } from '../basics/steps.ts';
import { type HostInfo, hostsByName } from '../cluster/host-info.ts';
import type { Inventory, NodeInfo, ServiceInfo } from '../cluster/inventory.ts';
import { bareHost } from '../ingress/targets.ts';
import type { Group } from '../probes/groups.ts';
import { isSparse, type Probe } from '../probes/probe.ts';
import { dialNameOf, serviceName } from '../topology/questions.ts';
import { isStandalone } from '../topology/standalone.ts';
import type { Topology } from '../topology/topology.ts';
import { type HostPlanning, planHosts } from './ingress.ts';
import type { Plan } from './plan.ts';

/** With all three empty, everything. */
export interface SweepRequest {
  nodes: string[];
  names: string[];
  namespaces: string[];
  /** It takes as long as the budgets need to reach all of that. */
  complete?: true;
}

export function asksAnything({ nodes, names, namespaces }: SweepRequest): boolean {
  return nodes.length + names.length + namespaces.length > 0;
}

interface Known {
  inventory: Inventory;
  topology: Topology;
}

// A request may hold 500 names, and each must not cost a walk over every Service and node.
const servicesByShortName = memoized(
  (services: ServiceInfo[]) => new Map(services.map((service) => [`${service.name}.${service.namespace}`, service])),
);
const nodesByAnyName = memoized((nodes: NodeInfo[]) => {
  const byName = new Map<string, string[]>();
  for (const node of nodes) for (const name of distinct([node.name, dialNameOf(node)])) addTo(byName, name, node.name);
  return byName;
});

/** The full names of the Services, and the nodes, that go by this name. */
export function meaningsOf(name: string, { inventory, topology }: Known): { services: string[]; nodes: string[] } {
  const { domain } = topology.dns;
  const service = servicesByShortName(inventory.services).get(name.split('.', 2).join('.'));
  const services = service && domain !== undefined ? [serviceName(service, domain)] : [];
  return {
    services: services.filter((full) => [name, `${name}.${domain}`, `${name}.svc.${domain}`].includes(full)),
    nodes: nodesByAnyName(inventory.nodes).get(name) ?? [],
  };
}

function nodeAskedAfter(probe: Probe): string | undefined {
  return probe.kind === 'dns' && probe.purpose === 'node-name' ? probe.owner : probe.node;
}

function hostsAskedAbout(known: HostPlanning, { names, namespaces }: SweepRequest): HostInfo[] {
  const { hosts } = known.inventory;
  const listed = hosts.filter(({ name, namespace }) => names.includes(name) || namespaces.includes(namespace));
  const isKnown = (name: string): boolean =>
    listed.some((host) => host.name === name) || Object.values(meaningsOf(name, known)).flat().length > 0;
  const isExtra = (name: string): boolean => known.settings.names.some((each) => each.name === name);
  const byName = hostsByName(hosts);
  // One name that cannot be proved holds up the certificate of all the others.
  const awaited = listed
    .flatMap(({ certificate }) => certificate?.steps ?? [])
    .map(({ host }) => byName.get(host ?? ''));
  const wildcardOver = (name: string): HostInfo | undefined => byName.get(name.replace(/^[^.]+\./, '*.'));
  // A wildcard cannot be asked about by its own name, so a name that it covers brings in its DNS-01 Challenge.
  const challenged = names
    .filter((name) => !byName.has(name))
    .map(wildcardOver)
    .filter((host) => host?.acme?.dns01);
  function unlisted(name: string): HostInfo {
    const wildcard = wildcardOver(name);
    return { ...bareHost(name), certificate: wildcard?.sources.length ? wildcard.certificate : undefined };
  }
  return [
    ...names.filter((name) => !isKnown(name) && !isExtra(name)).map(unlisted),
    ...distinct([...listed, ...awaited, ...challenged]),
  ];
}

/** Node by node, so that an agent gets its share of a sweep in one message. */
function* byNode(groups: Group[]): Steps<Group[]> {
  const ofNodes = new Map<string | undefined, Group[]>();
  yield* visit(groups, (group) => addTo(ofNodes, group[0]?.probe.node, group));
  return [...ofNodes.values()].flat();
}

/** A sweep need not wait until the authority knows a new host. Otherwise its probe is that of the plan. */
const forSweep = memoized((group: Group): Group => {
  const [each] = group;
  if (each?.probe.kind !== 'host' || each.probe.cachePolicy !== 'if-known') return group;
  return [{ ...each, probe: { ...each.probe, cachePolicy: 'unless-denied' } }];
});

export function* focusPlan(known: HostPlanning & { plan: Plan }, request: SweepRequest): Steps<readonly Group[]> {
  // That plan holds only what was asked about.
  if (isStandalone(known.topology)) return known.plan.groups;
  const hosts: Group[] = [];
  const groups: Group[] = [];
  yield* visit(known.plan.groups, (group) => (group[0]?.probe.kind === 'host' ? hosts : groups).push(group));
  if (!asksAnything(request)) return hosts.map(forSweep).concat(yield* byNode(groups));

  const meanings = request.names.map((name) => meaningsOf(name, known));
  const nodes = new Set([...request.nodes, ...meanings.flatMap((each) => each.nodes)]);
  const services = new Set(meanings.flatMap((each) => each.services));
  const zones = request.namespaces.map((namespace) => `${namespace}.svc.${known.topology.dns.domain}`);
  const asked = (probe: Probe): boolean =>
    probe.kind === 'dns' && probe.purpose === 'service'
      ? services.has(probe.name) || zones.some((zone) => isUnder(probe.name, zone))
      : nodes.has(nodeAskedAfter(probe) ?? '');

  // Paths and cluster DNS are always swept, as a cause shows only by contrast with what works.
  // What was asked about goes first, and no longer waits its turn.
  const first = planHosts(hostsAskedAbout(known, request), known, true).flat();
  yield* visit(groups, (group) => {
    for (const each of group)
      if ((each.rotating || isSparse(each, known.settings)) && asked(each.probe)) first.push(each);
  });
  const { roundMs } = known.settings;
  return [
    first.map(({ probe }) => ({ probe, everyMs: roundMs, rotating: false })),
    ...(yield* byNode(groups.filter((group) => !group[0]?.rotating))),
  ];
}

/** Those of the namespaces asked about that hold nothing to probe, as a misspelt one does. */
export function emptyNamespaces(
  { inventory: { services, hosts }, settings }: HostPlanning,
  { namespaces }: SweepRequest,
): string[] {
  const used = new Set([...services, ...hosts].map(({ namespace }) => namespace));
  return namespaces.filter((namespace) => !used.has(namespace) || settings.excludedNamespaces.includes(namespace));
}

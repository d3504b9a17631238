// Which of the Services' and the webhooks' ports can be tried on whydns's own pods, and from where.
import { groupBy, memoized } from '../basics/collections.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { ServicePort, Webhook } from '../cluster/ports.ts';
import type { Settings } from '../cluster/settings.ts';
import { admits } from '../policy/own-pods.ts';
import { memberAt, membersOn, type Topology } from './topology.ts';

export const MAX_SERVICE_PORTS = 256;
/** At two a round, each has its turn within a minute. */
export const MAX_DIALS = 24;
const DNS_PORT = 53;

interface Known {
  inventory: Inventory;
  topology: Topology;
  settings: Settings;
}

export interface PortChoice {
  tried: ServicePort[];
  /** Those that a policy in our namespace may close. If the policies cannot be read, that is all of them. */
  barred: ServicePort[];
  /** The least used, beyond the bound. */
  surplus: ServicePort[];
}

function isExcluded({ services, serviceCount }: ServicePort, { excludedNamespaces }: Settings): boolean {
  return serviceCount === services.filter((each) => excludedNamespaces.includes(each.split('/')[0] ?? '')).length;
}

/** Cluster DNS's port and the echo port are left out, since each has probes and causes of its own. */
export function choosePorts({ inventory: { servicePorts = [], policies }, topology, settings }: Known): PortChoice {
  const echoPort = membersOn(topology, 'pod').find(({ echo }) => echo)?.echo?.port;
  const covered = new Set([DNS_PORT, topology.dns.replicas[0]?.port, echoPort]);
  const used = servicePorts.filter((each) => !covered.has(each.port) && !isExcluded(each, settings));
  const ranked = used.length > MAX_SERVICE_PORTS ? used.toSorted((a, b) => b.serviceCount - a.serviceCount) : used;
  const kept = ranked.slice(0, MAX_SERVICE_PORTS).sort((a, b) => a.port - b.port);
  const isOpen = groupBy(kept, ({ port }) => policies !== undefined && verdictsOn(policies)(port));
  return { tried: isOpen.get(true) ?? [], barred: isOpen.get(false) ?? [], surplus: ranked.slice(MAX_SERVICE_PORTS) };
}

/** This is asked on every tick. It holds at most one entry for each port, until a policy changes. */
const verdictsOn = memoized((policies: NonNullable<Inventory['policies']>) => {
  const known = new Map<number, boolean>();
  return (port: number): boolean => {
    const isAdmitted = known.get(port) ?? admits(policies, 'agent', port);
    known.set(port, isAdmitted);
    return isAdmitted;
  };
});

/** The pod agent on a node, if the API server's proxy has somewhere to connect to. */
export function dialablePod(topology: Topology, node: string): string | undefined {
  const pod = memberAt(topology, node, 'pod')?.pod;
  return pod?.ready && !pod.terminating ? pod.name : undefined;
}

export const backendsOf = ({ backends }: Webhook): { node: string; port: number }[] =>
  typeof backends === 'string' ? [] : backends;

export interface Dial {
  node: string;
  pod: string;
  port: number;
}

/** Each port on the nodes where a webhook listens on it. Every port gets one node before any gets a second. */
export function chooseDials({ inventory: { webhooks = [] }, topology }: Omit<Known, 'settings'>): Dial[] {
  const byPort = groupBy(webhooks.flatMap(backendsOf), ({ port }) => port);
  return [...byPort]
    .flatMap(([port, backends]) =>
      [...new Set(backends.map(({ node }) => node))]
        .flatMap((node) => {
          const pod = dialablePod(topology, node);
          return pod ? { node, pod, port } : [];
        })
        .map((dial, turn) => ({ dial, turn })),
    )
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_DIALS)
    .map(({ dial }) => dial);
}

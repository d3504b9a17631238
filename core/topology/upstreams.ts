import { distinct, memoized } from '../basics/collections.ts';
import { isIpAddress, isLoopback, isUnder } from '../basics/names.ts';
import type { Inventory } from '../cluster/inventory.ts';
import type { Origin } from '../cluster/origin.ts';
import type { DnsServer } from '../probes/probe.ts';
import { type Corefile, parseCorefile } from './corefile.ts';
import { memberAt, type Topology } from './topology.ts';
import { isVouchedFor } from './vouched.ts';

interface Known {
  inventory: Inventory;
  topology: Topology;
}

type Replica = Pick<DnsServer, 'pod' | 'node'>;

interface Upstream extends DnsServer {
  /** Speaks plain DNS, at an address that means the same outside the replica's pod. */
  askable: boolean;
}

const NODES_FILE = '/etc/resolv.conf';
const REPLICAS_READ = 8;

const corefileIn = memoized(({ corefile }: Inventory['dnsPods'][number]) => parseCorefile(corefile ?? ''));

function corefileOf({ inventory }: Known, replica: Replica): Corefile {
  const pod = inventory.dnsPods.find(({ name }) => name === replica.pod);
  return pod ? corefileIn(pod) : parseCorefile('');
}

/** The servers that these words of a `forward` line stand for. */
export function serversOf(known: Known, replica: Replica, targets: string[]): Upstream[] {
  return targets
    .flatMap((target) =>
      // With dnsPolicy Default, the replica has the same file as the host agent beside it.
      target === NODES_FILE ? (memberAt(known.topology, replica.node, 'host')?.resolver?.nameservers ?? []) : target,
    )
    .flatMap((target): Upstream[] => {
      const bare = target.replace(/^\w+:\/\//, '');
      const port = isIpAddress(bare) ? undefined : /:(\d+)$/.exec(bare)?.[1];
      const address = (port ? bare.slice(0, -port.length - 1) : bare).replace(/^\[|\]$/g, '');
      if (!isIpAddress(address)) return [];
      const askable = (bare === target || target.startsWith('dns:')) && !isLoopback(address);
      return [{ role: 'upstream', address, port: Number(port ?? 53), askable }];
    });
}

/** Those of them that any agent may be told to ask: the Corefile names them, or more than one node does. */
export function serversForAnyAgent(known: Known, replica: Replica, targets: string[]): DnsServer[] {
  return targets.flatMap((target) =>
    serversOf(known, replica, [target]).flatMap(({ askable, ...server }) =>
      askable && (target !== NODES_FILE || isVouchedFor(known, server.address)) ? server : [],
    ),
  );
}

/** An upstream of cluster DNS that any agent may be told to ask. */
export function sharedUpstream(known: Known): DnsServer | undefined {
  return known.topology.dns.replicas
    .slice(0, REPLICAS_READ)
    .flatMap((replica) => serversForAnyAgent(known, replica, corefileOf(known, replica).forwardTo))[0];
}

const forwardedTo = (known: Known, replica: Replica): Upstream[] =>
  serversOf(known, replica, corefileOf(known, replica).forwardTo);

/** Whether it forwards to its node's nameservers. Its pod has a copy of that file, which is made when it starts. */
export const inheritsUpstreams = (known: Known, replica: Replica): boolean =>
  corefileOf(known, replica).forwardTo.includes('/etc/resolv.conf');

/** The addresses that a replica forwards outside names to, where its Corefile can be read. */
export function upstreamsOf(known: Known, replica: Replica): string[] {
  return distinct(forwardedTo(known, replica).map(({ address }) => address));
}

export interface DirectUpstreams {
  /** The host agent beside the replica: no policy on pods stands in its way. */
  asker: Origin;
  servers: DnsServer[];
  /** Whether any of them may be the one to answer for this name. */
  share(name: string): boolean;
}

const MAX_ASKED = 4;

export function directUpstreams(known: Known, replica: Replica): DirectUpstreams | undefined {
  const asker = memberAt(known.topology, replica.node, 'host');
  const byAddress = new Map(forwardedTo(known, replica).map((each) => [each.address, each]));
  const servers = [...byAddress.values()].flatMap(({ askable, ...server }) => (askable ? [server] : []));
  if (!asker?.reporting || servers.length === 0) return undefined;
  const { sequential, otherZones, clusterDomains } = corefileOf(known, replica);
  const elsewhere = [...otherZones, ...clusterDomains];
  return {
    asker: { node: asker.node, network: 'host' },
    servers: servers.slice(0, MAX_ASKED),
    share: (name) => servers.length > 1 && !sequential && !elsewhere.some((zone) => isUnder(name, zone)),
  };
}

/** Those of the first replica that has several. */
export function comparableUpstreams(known: Known): DirectUpstreams | undefined {
  for (const replica of known.topology.dns.replicas.slice(0, REPLICAS_READ)) {
    const direct = directUpstreams(known, replica);
    if (direct && direct.servers.length > 1) return direct;
  }
  return undefined;
}

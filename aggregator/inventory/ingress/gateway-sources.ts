import { addTo, distinct, greatest } from '../../../core/basics/collections.ts';
import type { Unadmitted } from '../../../core/cluster/host-routing.ts';
import type { GatewayRecord, HttpRouteRecord, Listener, RouteParent } from './gateways.ts';
import { keyOf, MAX_ADDRESSES, MAX_HOSTS_PER_OBJECT, type Remark } from './objects.ts';
import type { ServedHost, SourceRecord } from './source-record.ts';

/** One way in to a host. */
interface Attachment {
  gateway: GatewayRecord;
  listener?: Listener;
  conditions: Remark[];
  parent?: RouteParent;
}

/** Each HTTPRoute with the hosts that its Gateways let through, and each Gateway with those that only it asks for. */
export function gatewaySources(
  gateways: GatewayRecord[],
  routes: HttpRouteRecord[],
  gatewaysListed: boolean,
): SourceRecord[] {
  const byKey = new Map(gateways.map((it) => [keyOf(it.ref), it]));
  const routed = new Map(gateways.map((it) => [it, new Set<string>()]));
  const routeSources = routes.map((route): SourceRecord => {
    const byHost = attach(route, byKey);
    for (const [name, ways] of byHost) for (const { gateway } of ways) routed.get(gateway)?.add(name);
    const parentWrites = route.parents.map((it) => byKey.get(it.gateway)?.writtenAt ?? 0);
    const attached = [...byHost].map(([name, ways]): ServedHost => {
      const parents = distinct(ways.map((it) => it.parent));
      return {
        ...serve(name, ways),
        gateways: distinct(ways.map((it) => it.gateway)),
        rules: route.rules,
        unadmitted: doubtOf(parents),
        unresolved: parents.find((it) => it.unresolved)?.unresolved,
      };
    });
    return {
      ref: route.ref,
      createdAt: route.createdAt,
      writtenAt: greatest([route.writtenAt, ...parentWrites]),
      hosts: attached.length === 0 && gatewaysListed ? strayHosts(route, byKey) : attached,
    };
  });
  return [...routeSources, ...gateways.map((it) => ownSource(it, routed.get(it)))];
}

const gatewayName = ({ gateway }: RouteParent): string => gateway.replace('/', ' ');

function doubtOf(parents: RouteParent[]): Unadmitted | undefined {
  const parent = parents.find((it) => it.refusal) ?? parents[0];
  if (!parent || parents.some((it) => it.accepted)) return undefined;
  const gateway = gatewayName(parent);
  return parent.refusal ? { why: 'refused', gateway, said: parent.refusal } : { why: 'no-status', gateway };
}

/** The hosts of a route that fits no listener of any Gateway. */
function strayHosts(
  { hostnames, parents, rules }: HttpRouteRecord,
  gateways: Map<string, GatewayRecord>,
): ServedHost[] {
  const present = parents.find((it) => gateways.has(it.gateway));
  const parent = present ?? parents[0];
  if (!parent) return [];
  const reported = present && doubtOf(parents);
  const unadmitted: Unadmitted =
    reported?.why === 'refused'
      ? reported
      : { why: present ? 'no-listener' : 'no-gateway', gateway: gatewayName(parent) };
  const addresses = gateways.get(parent.gateway)?.addresses ?? [];
  return hostnames.map((name) => ({ name, addresses, targets: [], conditions: parent.conditions, rules, unadmitted }));
}

function attach(route: HttpRouteRecord, gateways: Map<string, GatewayRecord>): Map<string, Attachment[]> {
  const byHost = new Map<string, Attachment[]>();
  for (const parent of route.parents) {
    const { gateway: key, sectionName, port, conditions } = parent;
    const gateway = gateways.get(key);
    if (!gateway) continue;
    for (const listener of gateway.listeners) {
      if (!listener.takesHttp || (sectionName && sectionName !== listener.name) || (port && port !== listener.port))
        continue;
      const names = route.hostnames.map((name) => intersect(name, listener.hostname));
      for (const name of distinct([...names, route.inherits ? listener.hostname : undefined])) {
        if (byHost.size <= MAX_HOSTS_PER_OBJECT || byHost.has(name))
          addTo(byHost, name, { gateway, listener, conditions, parent });
      }
    }
  }
  return byHost;
}

function ownSource(gateway: GatewayRecord, routed: Set<string> | undefined): SourceRecord {
  const { ref, createdAt, writtenAt, listeners, choice, annotatedHosts } = gateway;
  const certified = choice ? listeners.filter((it) => it.tlsSecret).map((it) => it.hostname) : [];
  const names = distinct([...certified, ...annotatedHosts]).filter((name) => !routed?.has(name));
  const hosts = names.map((name) => {
    const taking = listeners.filter((it) => intersect(name, it.hostname) === name);
    const ways = (taking.length > 0 ? taking : [undefined]).map((listener) => ({ gateway, listener, conditions: [] }));
    return serve(name, ways);
  });
  return { ref, createdAt, writtenAt, hosts };
}

function serve(name: string, ways: Attachment[]): ServedHost {
  const gateways = distinct(ways.map((it) => it.gateway));
  const merged = (part: 'addresses' | 'targets'): string[] =>
    distinct(gateways.flatMap((it) => it[part]))
      .sort()
      .slice(0, MAX_ADDRESSES);
  // The most specific listener gets the connection.
  const specificity = ({ listener }: Attachment): number =>
    listener?.hostname === name ? Number.MAX_SAFE_INTEGER : (listener?.hostname?.length ?? 0);
  const [secure] = ways.filter((it) => it.listener?.tlsSecret).sort((a, b) => specificity(b) - specificity(a));
  const choice = secure?.gateway.choice;
  const certified = secure?.listener?.hostname;
  const request = secure?.gateway.request;
  return {
    name,
    addresses: merged('addresses'),
    // external-dns takes the target from the Gateway, never from a route.
    targets: merged('targets'),
    tlsSecret: secure?.listener?.tlsSecret,
    tlsNamespace: secure?.listener?.tlsNamespace,
    tls: ways.some((it) => it.listener?.endsTls) ? 'terminated' : undefined,
    asks: request && { ...request, lacksTlsEntry: !certified },
    wish: choice && certified ? { ...choice, name: certified } : undefined,
    conditions: distinct(
      ways.flatMap((it) => [...it.conditions, ...(it.listener?.conditions ?? []), ...it.gateway.conditions]),
    ),
  };
}

/** The narrower of the two, if one holds the other. Here `*.` stands for one or more labels. */
function intersect(name: string, listener: string | undefined): string | undefined {
  const holds = (wide: string, narrow: string): boolean => wide.startsWith('*.') && narrow.endsWith(wide.slice(1));
  if (listener === undefined || listener === name || holds(listener, name)) return name;
  return holds(name, listener) ? listener : undefined;
}

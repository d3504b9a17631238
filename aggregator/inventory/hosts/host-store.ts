import type { Collection } from '../collection.ts';
import type { CertificateRecord, ChallengeRecord, OrderRecord } from './cert-manager.ts';
import { type Dates, dateObjects } from './dates.ts';
import type { HostEvent } from './events.ts';
import { gatewaySources } from './gateway-sources.ts';
import type { GatewayRecord, HttpRouteRecord } from './gateways.ts';
import type { IssuerRecord } from './issuers.ts';
import { type JoinedHosts, joinHosts } from './join.ts';
import { keyOf, type ObjectRecord } from './objects.ts';
import type { SolverService } from './solvers.ts';
import type { SourceRecord } from './source-record.ts';

export interface HostCollections {
  ingresses: Collection<SourceRecord>;
  gateways: Collection<GatewayRecord>;
  httpRoutes: Collection<HttpRouteRecord>;
  routes: Collection<SourceRecord>;
  certificates: Collection<CertificateRecord>;
  orders: Collection<OrderRecord>;
  challenges: Collection<ChallengeRecord>;
  issuers: Collection<IssuerRecord>;
  clusterIssuers: Collection<IssuerRecord>;
  hostEvents: Collection<HostEvent>;
}

/** Joins the hosts again only when something that they are made from has changed. */
export function createHostStore(from: HostCollections, now: () => number): (solvers: SolverService[]) => JoinedHosts {
  const {
    ingresses,
    gateways,
    httpRoutes,
    routes,
    certificates,
    orders,
    challenges,
    issuers,
    clusterIssuers,
    hostEvents,
  } = from;
  const trackers = {
    ingresses: track([ingresses], () => ingresses.items(), sourceSignature, now),
    gateways: track(
      [gateways, httpRoutes],
      () => gatewaySources(gateways.items(), httpRoutes.items()),
      sourceSignature,
      now,
    ),
    routes: track([routes], () => routes.items(), sourceSignature, now),
    certificates: track(
      [certificates],
      () => certificates.items(),
      (it) => it.names.toSorted(),
      now,
    ),
    challenges: track(
      [challenges],
      () => challenges.items(),
      (it) => it.host,
      now,
    ),
  };
  let inputs: unknown[] = [];
  let joined: JoinedHosts = { hosts: [] };

  return (solvers) => {
    const tracked = Object.values(trackers).map((it) => it());
    const next = [solvers, ...tracked, ...[orders, issuers, clusterIssuers, hostEvents].map((it) => it.items())];
    if (next.every((input, index) => input === inputs[index])) return joined;
    inputs = next;
    const dates = new Map(tracked.flatMap((it) => [...it.dates]));
    const objects = {
      sources: [trackers.ingresses, trackers.gateways, trackers.routes].flatMap((it) => it().records),
      certificates: certificates.items(),
      orders: orders.items(),
      challenges: challenges.items(),
      issuers: [...issuers.items(), ...clusterIssuers.items()],
      events: hostEvents.items(),
      solvers,
      dateOf: (object: ObjectRecord): number => dates.get(keyOf(object.ref))?.at ?? 0,
    };
    joined = joinHosts(objects, joined.hosts);
    return joined;
  };
}

/** Dates what `read` makes of the collections. The result keeps its identity until one of them changes. */
function track<T extends ObjectRecord>(
  collections: Collection<unknown>[],
  read: () => T[],
  signatureOf: (record: T) => unknown,
  now: () => number,
): () => { records: T[]; dates: Dates } {
  let last: { items: unknown[][]; listed: number; records: T[]; dates: Dates } | undefined;
  return () => {
    const items = collections.map((it) => it.items());
    const listed = collections.filter((it) => it.state().listed).length;
    if (last?.listed !== listed || items.some((it, index) => it !== last?.items[index])) {
      const records = read();
      last = {
        items,
        listed,
        records,
        dates: dateObjects(records, signatureOf, last?.dates, now(), last?.listed !== listed),
      };
    }
    return last;
  };
}

function sourceSignature({ hosts }: SourceRecord): string[] {
  return hosts.map((it) => [it.name, it.addresses, it.targets, it.tlsSecret, it.tlsMode].join(' ')).sort();
}

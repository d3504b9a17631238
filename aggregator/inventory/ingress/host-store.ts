import type { Collection } from '../objects/collection.ts';
import { derive, difference } from '../objects/unchanged.ts';
import { indexAcme } from './acme.ts';
import type { CertificateRecord, ChallengeRecord, OrderRecord, RequestRecord } from './cert-manager.ts';
import { indexCertificates } from './certificates.ts';
import { createDates, type Dates } from './dates.ts';
import { type EventFinder, eventFinder, type HostEvent } from './events.ts';
import { gatewaySources } from './gateway-sources.ts';
import type { GatewayRecord, HttpRouteRecord } from './gateways.ts';
import type { IngressClassRecord } from './ingress-classes.ts';
import type { IssuerRecord } from './issuers.ts';
import { type HostBackground, type JoinedHosts, joinHosts } from './join.ts';
import { type ObjectRecord, oldestFirst } from './objects.ts';
import type { Backends } from './routing.ts';
import type { SolverService } from './solvers.ts';
import type { SourceRecord } from './source-record.ts';

export interface HostCollections {
  ingresses: Collection<SourceRecord>;
  ingressClasses: Collection<IngressClassRecord>;
  gateways: Collection<GatewayRecord>;
  httpRoutes: Collection<HttpRouteRecord>;
  routes: Collection<SourceRecord>;
  certificates: Collection<CertificateRecord>;
  requests: Collection<RequestRecord>;
  orders: Collection<OrderRecord>;
  challenges: Collection<ChallengeRecord>;
  issuers: Collection<IssuerRecord>;
  clusterIssuers: Collection<IssuerRecord>;
  hostEvents: Collection<HostEvent>;
}

/** Joins the hosts again only when something that they are made from has changed. */
export function createHostStore(
  from: HostCollections,
  now: () => number,
  backendsOf: (sources: SourceRecord[]) => Backends,
): (solvers: SolverService[]) => JoinedHosts {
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
      () => gatewaySources(gateways.items(), httpRoutes.items(), gateways.state().listed),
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
  const order = { sources: createOrder<SourceRecord>(), certificates: createOrder<CertificateRecord>() };
  const all = Object.values(trackers);
  function dateOf(object: ObjectRecord): number {
    for (const { dates } of all) {
      const at = dates.of(object);
      if (at !== undefined) return at;
    }
    return 0;
  }

  const findEvents = derive(eventFinder);
  const allIssuers = derive((own: IssuerRecord[], shared: IssuerRecord[]) => own.concat(shared));
  const allSources = derive((...lists: SourceRecord[][]) => order.sources(([] as SourceRecord[]).concat(...lists)));
  const allCertificates = derive(order.certificates);
  const index = derive(
    (
      eventsOf: EventFinder,
      certificates: CertificateRecord[],
      orders: OrderRecord[],
      challenges: ChallengeRecord[],
      issuers: IssuerRecord[],
      solvers: SolverService[],
      requests: RequestRecord[],
      ...listedKinds: string[]
    ) => ({
      ...{ certificates, challenges, eventsOf },
      acmeIndex: indexAcme({ certificates, orders, challenges, issuers, solvers }, eventsOf),
      certificateOf: indexCertificates({ certificates, requests, orders, challenges, issuers, listedKinds }, eventsOf),
    }),
  );
  let joined: JoinedHosts = { hosts: [] };
  const withRouting = derive(
    (acme: Omit<HostBackground, 'routing'>, classes: IngressClassRecord[] | undefined, backends: Backends) => ({
      ...acme,
      routing: { classes, backends },
    }),
  );
  const joinWith = derive((sources: SourceRecord[], background: HostBackground) => {
    joined = joinHosts(sources, background, dateOf, joined.hosts);
    return joined;
  });
  function join(sources: SourceRecord[], acme: Omit<HostBackground, 'routing'>): JoinedHosts {
    const { ingressClasses } = from;
    const classes = ingressClasses.state().listed ? ingressClasses.items() : undefined;
    return joinWith(sources, withRouting(acme, classes, backendsOf(sources)));
  }

  return (solvers) =>
    join(
      allSources(trackers.ingresses.records(), trackers.gateways.records(), trackers.routes.records()),
      index(
        findEvents(hostEvents.items()),
        allCertificates(trackers.certificates.records()),
        orders.items(),
        trackers.challenges.records(),
        allIssuers(issuers.items(), clusterIssuers.items()),
        solvers,
        from.requests.items(),
        isWhole(certificates) ? 'Certificate' : '',
        isWhole(issuers) ? 'Issuer' : '',
        isWhole(clusterIssuers) ? 'ClusterIssuer' : '',
      ),
    );
}

function isWhole(collection: Collection<unknown>): boolean {
  const { listed, gap } = collection.state();
  return listed && gap === undefined;
}

/** Oldest first. Sorting what was in order the last time takes one pass. */
function createOrder<T extends ObjectRecord>(): (records: T[]) => T[] {
  let last = { records: [] as T[], ordered: [] as T[] };
  return (records) => {
    const { gone, come } = difference(last.records, records);
    const left = new Set(gone);
    last = { records, ordered: oldestFirst(last.ordered.filter((it) => !left.has(it)).concat(come)) };
    return last.ordered;
  };
}

/** Dates what `read` makes of the collections, which is read again only when one of them has changed. */
function track<T extends ObjectRecord>(
  collections: Collection<unknown>[],
  read: () => T[],
  signatureOf: (record: T) => unknown,
  now: () => number,
): { records(): T[]; dates: Dates<T> } {
  const dates = createDates(signatureOf);
  let lastListed: number | undefined;
  const update = derive((listed: number, ..._items: unknown[][]) => {
    const records = read();
    dates.update(records, now(), listed === 0 || listed !== lastListed);
    lastListed = listed;
    return records;
  });
  return {
    dates,
    records: () => update(collections.filter((it) => it.state().listed).length, ...collections.map((it) => it.items())),
  };
}

function sourceSignature({ hosts }: SourceRecord): string[] {
  return hosts.map((it) => [it.name, it.addresses, it.targets, it.tlsSecret, it.tlsMode].join(' ')).sort();
}

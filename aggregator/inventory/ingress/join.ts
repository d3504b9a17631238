import { greatest } from '../../../core/basics/collections.ts';
import type { HostInfo, HostSource } from '../../../core/cluster/host-info.ts';
import { keepIfSame } from '../objects/unchanged.ts';
import type { AcmeIndex } from './acme.ts';
import type { CertificateRecord, ChallengeRecord } from './cert-manager.ts';
import type { CertificateIndex } from './certificates.ts';
import { type EventFinder, newest } from './events.ts';
import { keyOf, MAX_HOSTS_PER_OBJECT, type ObjectRecord, oldestFirst } from './objects.ts';
import { isSameRouting, type RoutingBackground, routingOf } from './routing.ts';
import type { Serving, SourceRecord } from './source-record.ts';

const MAX_HOSTS = 20_000;
const MAX_SOURCES = 8;

/** All that hosts are made from besides their sources. The same object until any of it changes. */
export interface HostBackground {
  /** Oldest first. */
  certificates: CertificateRecord[];
  challenges: ChallengeRecord[];
  acmeIndex: AcmeIndex;
  certificateOf: CertificateIndex;
  eventsOf: EventFinder;
  routing: RoutingBackground;
}

export interface JoinedHosts {
  hosts: HostInfo[];
  /** Says which bounds left hosts out. */
  gap?: string;
}

interface Draft {
  /** That of the first object to name it. */
  namespace: string;
  servings: Serving[];
  changedAt: number;
}

const madeFrom = new WeakMap<HostInfo, { draft: Draft; background: HostBackground }>();

/** Takes the sources oldest first. Reuses each of `previous` that has not changed, and the list itself if none has. */
export function joinHosts(
  sources: SourceRecord[],
  background: HostBackground,
  dateOf: (object: ObjectRecord) => number,
  previous: HostInfo[],
): JoinedHosts {
  const { acmeIndex, certificateOf, eventsOf } = background;
  const drafts = new Map<string, Draft>();
  let overfull = false;
  let crowded: ObjectRecord | undefined;

  function bounded<T>(object: ObjectRecord, hosts: T[]): T[] {
    if (hosts.length <= MAX_HOSTS_PER_OBJECT) return hosts;
    crowded ??= object;
    return hosts.slice(0, MAX_HOSTS_PER_OBJECT);
  }

  function add(name: string, object: ObjectRecord, serving?: Serving): void {
    const draft = drafts.get(name) ?? { namespace: object.ref.namespace, servings: [], changedAt: 0 };
    if (drafts.size >= MAX_HOSTS && !drafts.has(name)) {
      overfull = true;
      return;
    }
    drafts.set(name, draft);
    if (serving && draft.servings.length < MAX_SOURCES) draft.servings.push(serving);
    if (serving || draft.servings.length === 0) draft.changedAt = Math.max(draft.changedAt, dateOf(object));
  }

  // Oldest first, so that a flood of new objects cannot push out the hosts that were there.
  for (const source of sources) {
    for (const host of bounded(source, source.hosts)) add(host.name, source, { source, host });
  }
  for (const certificate of background.certificates) {
    for (const name of bounded(certificate, certificate.names)) add(name, certificate);
  }
  for (const challenge of oldestFirst(background.challenges)) {
    const { host, method, outcome } = challenge;
    if (
      (method === 'HTTP-01' || outcome === 'open') &&
      !drafts.has(host) &&
      acmeIndex.challengesOf(host).includes(challenge)
    )
      add(host, challenge);
  }

  function hostOf(name: string, draft: Draft, old: HostInfo | undefined): HostInfo {
    const made = old && madeFrom.get(old);
    if (old && made && isSameDraft(made.draft, draft) && isSameFor(draft, made.background, background)) {
      made.background = background;
      return old;
    }
    const { acme, namespace = draft.namespace } = acmeIndex.describe(name, draft.servings);
    const own = draft.servings.map((serving, index) => {
      const source = hostSource(serving, eventsOf);
      return Object.assign(
        source,
        routingOf(serving, draft.servings.slice(0, index), source.warnings, background.routing),
      );
    });
    // It stays when a Challenge or a source goes. A Certificate's date gives way to the first source's.
    const floor = old && (old.sources.length > 0 || own.length === 0) ? old.changedAt : 0;
    const changedAt = greatest([floor, draft.changedAt, ...acmeIndex.challengesOf(name).map(dateOf)]);
    const certified = certificateOf(name, draft.servings);
    const host = keepIfSame(old, { name, namespace, sources: own, acme, ...certified, changedAt });
    madeFrom.set(host, { draft, background });
    return host;
  }

  // Those that stay come first, as they are in order already.
  const hosts: HostInfo[] = [];
  for (const old of previous) {
    const draft = drafts.get(old.name);
    if (draft) hosts.push(hostOf(old.name, draft, old));
    drafts.delete(old.name);
  }
  for (const [name, draft] of drafts) hosts.push(hostOf(name, draft, undefined));
  if (drafts.size > 0) hosts.sort((a, b) => (a.name < b.name ? -1 : 1));
  const same = hosts.length === previous.length && hosts.every((it, index) => it === previous[index]);
  const reasons = [
    overfull && `more than ${MAX_HOSTS} hosts, so the newest are left out`,
    crowded && `${keyOf(crowded.ref)} has more than ${MAX_HOSTS_PER_OBJECT} hosts, so the rest are left out`,
  ];
  return { hosts: same ? previous : hosts, gap: reasons.filter(Boolean).join('; ') || undefined };
}

/** One broken backend must not cost a new join of every host. The indexes are all made anew together. */
function isSameFor({ servings }: Draft, a: HostBackground, b: HostBackground): boolean {
  return a.acmeIndex === b.acmeIndex && servings.every((serving) => isSameRouting(serving, a.routing, b.routing));
}

function isSameDraft(a: Draft, b: Draft): boolean {
  return (
    a.namespace === b.namespace &&
    a.changedAt === b.changedAt &&
    a.servings.length === b.servings.length &&
    a.servings.every(
      ({ source, host }, index) => source === b.servings[index]?.source && host === b.servings[index].host,
    )
  );
}

function hostSource({ source, host }: Serving, eventsOf: EventFinder): HostSource {
  const { addresses, targets, tlsSecret, tlsNamespace, tls, conditions, gateways = [] } = host;
  const warnings = newest([...[source, ...gateways].flatMap(eventsOf), ...conditions]).map((it) => it.text);
  const { kind, apiVersion, namespace, name, uid } = source.ref;
  return {
    addresses,
    targets,
    tlsSecret,
    tlsNamespace,
    tls,
    warnings,
    mute: source.mute,
    kind,
    apiVersion,
    namespace,
    name,
    uid,
  };
}

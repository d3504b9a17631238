import { isDeepStrictEqual } from 'node:util';
import { greatest } from '../../collections.ts';
import type { HostInfo, HostSource } from '../host-info.ts';
import { type AcmeObjects, indexAcme } from './acme.ts';
import { type EventFinder, eventFinder, type HostEvent, newest } from './events.ts';
import { keyOf, MAX_HOSTS_PER_OBJECT, type ObjectRecord, oldestFirst } from './objects.ts';
import type { Serving, SourceRecord } from './source-record.ts';

const MAX_HOSTS = 20_000;
const MAX_SOURCES = 8;

export interface HostObjects extends AcmeObjects {
  sources: SourceRecord[];
  events: HostEvent[];
  dateOf(object: ObjectRecord): number;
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

/** Reuses each of `previous` that has not changed, and the list itself if none has. */
export function joinHosts(objects: HostObjects, previous: HostInfo[]): JoinedHosts {
  const { dateOf } = objects;
  const eventsOf = eventFinder(objects.events);
  const acmeIndex = indexAcme(objects, eventsOf);
  const drafts = new Map<string, Draft>();
  let overfull = false;
  let crowded: ObjectRecord | undefined;

  function bounded<T>(object: ObjectRecord, hosts: T[]): T[] {
    if (hosts.length > MAX_HOSTS_PER_OBJECT) crowded ??= object;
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
  for (const source of oldestFirst(objects.sources)) {
    for (const host of bounded(source, source.hosts)) add(host.name, source, { source, host });
  }
  for (const certificate of oldestFirst(objects.certificates)) {
    const asked = certificate.names.filter((name) => acmeIndex.plan(name, certificate.choice)?.method === 'HTTP-01');
    for (const name of bounded(certificate, asked)) add(name, certificate);
  }
  for (const challenge of oldestFirst(objects.challenges)) {
    const { host, method } = challenge;
    if (method === 'HTTP-01' && !drafts.has(host) && acmeIndex.challengesOf(host).includes(challenge))
      add(host, challenge);
  }

  const before = new Map(previous.map((it) => [it.name, it]));
  const hosts = [...drafts]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, draft]): HostInfo => {
      const { acme, namespace = draft.namespace } = acmeIndex.describe(name, draft.servings);
      const sources = draft.servings.map((it) => hostSource(it, eventsOf));
      const old = before.get(name);
      // It stays when a Challenge or a source goes. A Certificate's date gives way to the first source's.
      const floor = old && (old.sources.length > 0 || sources.length === 0) ? old.changedAt : 0;
      const changedAt = greatest([floor, draft.changedAt, ...acmeIndex.challengesOf(name).map(dateOf)]);
      const next = { name, namespace, sources, acme, changedAt };
      return old && isDeepStrictEqual(old, next) ? old : next;
    });
  const same = hosts.length === previous.length && hosts.every((it, index) => it === previous[index]);
  const reasons = [
    overfull && `more than ${MAX_HOSTS} hosts, so the newest are left out`,
    crowded && `${keyOf(crowded.ref)} has more than ${MAX_HOSTS_PER_OBJECT} hosts, so the rest are left out`,
  ];
  return { hosts: same ? previous : hosts, gap: reasons.filter(Boolean).join('; ') || undefined };
}

function hostSource({ source, host }: Serving, eventsOf: EventFinder): HostSource {
  const { addresses, targets, tlsSecret, conditions, gateways = [] } = host;
  const warnings = newest([...[source, ...gateways].flatMap(eventsOf), ...conditions]).map((it) => it.text);
  return { addresses, targets, tlsSecret, warnings, mute: source.mute, ...source.ref };
}

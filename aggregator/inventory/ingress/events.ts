import type { CoreV1Event } from '@kubernetes/client-node';
import { distinct, groupBy } from '../../../core/basics/collections.ts';
import { describe, timeOf, type Wire } from '../objects/wire.ts';
import { keyOf, type ObjectRecord, type Remark } from './objects.ts';

const MAX_WARNINGS = 3;
/** The kinds whose warnings a host can quote. Istio has a Gateway too, and Knative a Route. */
const GROUPS = new Map([
  ['Ingress', ['networking.k8s.io', 'extensions']],
  ['Gateway', ['gateway.networking.k8s.io']],
  ['HTTPRoute', ['gateway.networking.k8s.io']],
  ['Route', ['route.openshift.io']],
  ['Certificate', ['cert-manager.io']],
  ['CertificateRequest', ['cert-manager.io']],
  ['Order', ['acme.cert-manager.io']],
  ['Challenge', ['acme.cert-manager.io']],
]);

export interface HostEvent extends Remark {
  /** The object's uid or, where the Event has none, its key. */
  about: string;
}

/** An object's newest Warning Events, newest first. */
export type EventFinder = (object: ObjectRecord) => Remark[];

export function slimHostEvent(event: Wire<CoreV1Event>): HostEvent | undefined {
  const { kind = '', apiVersion, namespace = event.metadata.namespace ?? '', name = '', uid } = event.involvedObject;
  const groups = GROUPS.get(kind);
  if (!groups || (apiVersion && !groups.some((it) => apiVersion.startsWith(`${it}/`)))) return undefined;
  const times = [
    event.series?.lastObservedTime,
    event.lastTimestamp,
    event.eventTime,
    event.metadata.creationTimestamp,
  ];
  const text = describe(event.reason, event.message);
  return text ? { about: uid || keyOf({ kind, namespace, name }), text, at: timeOf(times.find(Boolean)) } : undefined;
}

export function eventFinder(events: HostEvent[]): EventFinder {
  if (events.length === 0) return () => [];
  const groups = [...groupBy(events, (it) => it.about)];
  const byObject = new Map(groups.map(([about, group]): [string, Remark[]] => [about, newest(group)]));
  return ({ ref, createdAt }) => {
    // With no uid, an older Event is about an earlier object of that name.
    const byName = byObject.get(keyOf(ref))?.filter((it) => it.at >= createdAt) ?? [];
    return newest([...(byObject.get(ref.uid) ?? []), ...byName]);
  };
}

/** Newest first, each text once. */
export function newest(remarks: Remark[]): Remark[] {
  if (remarks.length < 2) return remarks;
  const ordered = remarks.toSorted((a, b) => b.at - a.at || (a.text < b.text ? -1 : 1));
  const texts = distinct(ordered.map((it) => it.text)).slice(0, MAX_WARNINGS);
  return texts.flatMap((text) => ordered.find((it) => it.text === text) ?? []);
}

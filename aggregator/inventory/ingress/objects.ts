// What every cut of a host's objects shares. A custom resource may have no schema, so no field's type is trusted.
import type { V1ObjectMeta } from '@kubernetes/client-node';
import { distinct, greatest } from '../../../core/basics/collections.ts';
import { readExpiry } from '../../../core/basics/expiry.ts';
import { isDnsName, isIpAddress } from '../../../core/basics/names.ts';
import type { ConditionInfo } from '../../../core/cluster/certificate-info.ts';
import type { HostSource, ObjectRef } from '../../../core/cluster/host-info.ts';
import { canonical, describe, nameOf, timeOf, type Wire } from '../objects/wire.ts';

export const MAX_HOSTS_PER_OBJECT = 1000;
export const MAX_ADDRESSES = 16;
const MAX_FIELD_LENGTH = 2000;
const MAX_CONDITIONS = 8;
/** For others, such as Conflicted, false is good news. */
const WANTED_CONDITIONS = new Set(['Accepted', 'Admitted', 'Programmed', 'Ready', 'ResolvedRefs']);

export type Metadata = Wire<V1ObjectMeta>;

export interface Custom<Spec, Status> {
  metadata?: Metadata;
  spec?: Spec;
  status?: Status;
}

export interface Condition {
  type?: string;
  status?: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface Remark {
  text: string;
  at: number;
}

export interface ObjectRecord {
  ref: ObjectRef;
  createdAt: number;
  /** When its spec or addresses last changed, as far as the object itself tells. */
  writtenAt: number;
  mute?: HostSource['mute'];
}

/** An expiry that is empty or cannot be read mutes nothing, rather than for ever. */
function muteOf(metadata: Metadata | undefined): HostSource['mute'] {
  const reason = describe(undefined, metadata?.annotations?.['whydns/mute']);
  const expiry = metadata?.annotations?.['whydns/mute-until']?.trim();
  const turnedOff = /^(false|no|off|)$/i.test(reason);
  return turnedOff ? undefined : { reason, until: expiry === undefined ? undefined : (readExpiry(expiry) ?? 0) };
}

/** Undefined for an object that is being deleted. */
export function cutObject(object: { metadata?: Metadata }, kind: string, apiVersion: string): ObjectRecord | undefined {
  const { metadata } = object;
  if (metadata?.deletionTimestamp) return undefined;
  const createdAt = timeOf(metadata?.creationTimestamp);
  // The first generation's spec is as it was made, whatever has happened to the annotations since.
  const writtenAt = metadata?.generation === 1 ? createdAt : Math.max(createdAt, lastWrite(metadata, 'spec'));
  const ref = {
    kind,
    apiVersion,
    namespace: metadata?.namespace ?? '',
    name: nameOf(object),
    uid: metadata?.uid ?? '',
  };
  return { ref, createdAt, writtenAt, mute: muteOf(metadata) };
}

export function lastWrite(metadata: Metadata | undefined, part: 'spec' | 'status'): number {
  const writes = (metadata?.managedFields ?? []).filter((it) => `f:${part}` in (it.fieldsV1 ?? {}));
  return greatest([0, ...writes.map((it) => timeOf(it.time))]);
}

export function keyOf({ kind, namespace, name }: Pick<ObjectRef, 'kind' | 'namespace' | 'name'>): string {
  return `${kind}/${namespace}/${name}`;
}

/** The same order whichever way the objects arrived. */
export function oldestFirst<T extends ObjectRecord>(records: T[]): T[] {
  return records.toSorted((a, b) => a.createdAt - b.createdAt || (a.ref.uid < b.ref.uid ? -1 : 1));
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value.slice(0, MAX_FIELD_LENGTH) : undefined;
}

export function hostName(value: unknown): string | undefined {
  const name = canonical(textOf(value)?.trim() ?? '');
  const base = name.replace(/^\*\./, '');
  return name.length <= 253 && isDnsName(base) && !isIpAddress(base) ? name : undefined;
}

/** One more than the bound is kept, so that the join can tell that some were left out. */
export function hostNames(values: unknown[]): string[] {
  return distinct(values.map(hostName)).slice(0, MAX_HOSTS_PER_OBJECT + 1);
}

/** IP addresses or names, sorted, since controllers shuffle them. */
export function addressesOf(values: unknown[]): string[] {
  const all = distinct(values.map((it) => canonical(textOf(it)?.trim() ?? '')));
  return all
    .filter((it) => isIpAddress(it) || isDnsName(it))
    .sort()
    .slice(0, MAX_ADDRESSES);
}

/** The name in a certificate that would cover this one. It stands for one label only. */
export function wildcardOver(name: string): string {
  return name.replace(/^[^.]+\./, '*.');
}

export function falseConditions(conditions: Condition[] | undefined): Remark[] {
  return (conditions ?? [])
    .filter((it) => it.status === 'False' && WANTED_CONDITIONS.has(it.type ?? ''))
    .slice(0, MAX_CONDITIONS)
    .map((it) => ({
      text: describe(textOf(it.reason) ?? `Not ${it.type}`, textOf(it.message)),
      at: timeOf(it.lastTransitionTime),
    }));
}

/** Undefined where the condition is absent or Unknown. */
export function conditionOf(conditions: Condition[] | undefined, type: string): ConditionInfo | undefined {
  const found = conditions?.find((it) => it.type === type && (it.status === 'True' || it.status === 'False'));
  return (
    found && {
      holds: found.status === 'True',
      text: describe(textOf(found.reason), textOf(found.message)),
      since: timeOf(found.lastTransitionTime) || undefined,
    }
  );
}

export function trueCondition(conditions: Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((it) => it.type === type && it.status === 'True');
}

import { isIP, SocketAddress } from 'node:net';
import type { V1ObjectMeta } from '@kubernetes/client-node';

/** An API object as it arrives: client-node's type, with times still as text. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

const MAX_TEXT_LENGTH = 500;

export function nameOf(object: { metadata?: Wire<V1ObjectMeta> }): string {
  if (!object.metadata?.name) throw new Error('the object has no name');
  return object.metadata.name;
}

/** 0 where it is missing. */
export function timeOf(text: string | undefined): number {
  return Date.parse(text ?? '') || 0;
}

/** When anything but an object's status was last written, as far as the object itself tells. */
export function writtenAt(metadata: Wire<V1ObjectMeta> | undefined): number {
  const writes = (metadata?.managedFields ?? []).filter((it) => !it.subresource).map((it) => timeOf(it.time));
  return Math.max(timeOf(metadata?.creationTimestamp), ...writes);
}

/** An address or a name, spelled as the inventory promises. */
export function canonical(host: string): string {
  if (isIP(host) === 6) return new SocketAddress({ address: host, family: 'ipv6' }).address;
  return host.toLowerCase().replace(/\.$/, '');
}

/** Leaves out what is no address, such as a headless Service's "None". */
export function ipAddresses(values: (string | undefined)[]): string[] {
  return values.flatMap((value) => (value && isIP(value) ? [canonical(value)] : []));
}

/** "Reason: message" on one line of bounded length. */
export function describe(reason: string | undefined, message: string | undefined): string {
  const text = [reason, message?.trim()].filter(Boolean).join(': ').replace(/\s+/g, ' ');
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH - 1)}…` : text;
}

// When each object last changed in a way that earns its hosts a grace period.
import { keyOf, type ObjectRecord } from './objects.ts';

interface Dated {
  record: ObjectRecord;
  signature: string;
  at: number;
}

/** By the object's key. */
export type Dates = Map<string, Dated>;

/**
 * An object that is new, or whose signature has changed, is dated `now`. In a first listing, which tells
 * nothing of when things happened, its own timestamps date it.
 */
export function dateObjects<T extends ObjectRecord>(
  records: T[],
  signatureOf: (record: T) => unknown,
  previous: Dates | undefined,
  now: number,
  firstListing: boolean,
): Dates {
  const dates: Dates = new Map();
  for (const record of records) {
    const key = keyOf(record.ref);
    const old = previous?.get(key);
    const signature = old?.record === record ? old.signature : JSON.stringify([record.ref.uid, signatureOf(record)]);
    const changedAt = firstListing ? Math.min(record.writtenAt, now) : now;
    dates.set(key, { record, signature, at: old?.signature === signature ? old.at : changedAt });
  }
  return dates;
}

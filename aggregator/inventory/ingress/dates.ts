// When each object last changed in a way that earns its hosts a grace period.
import { difference, isSame } from '../objects/unchanged.ts';
import { keyOf, type ObjectRecord } from './objects.ts';

export interface Dates<T> {
  /**
   * An object that is new, or whose signature has changed, is dated `now`. In a first listing, which tells
   * nothing of when things happened, its own timestamps date it.
   */
  update(records: T[], now: number, firstListing: boolean): void;
  /** Of one of the last update's records. */
  of(record: ObjectRecord): number | undefined;
}

export function createDates<T extends ObjectRecord>(signatureOf: (record: T) => unknown): Dates<T> {
  const dates = new Map<ObjectRecord, number>();
  let known: T[] = [];
  return {
    of: (record) => dates.get(record),
    update(records, now, firstListing) {
      const { gone, come } = difference(known, records);
      const replaced = new Map(gone.map((it) => [keyOf(it.ref), it]));
      for (const record of come) {
        const old = replaced.size > 0 ? replaced.get(keyOf(record.ref)) : undefined;
        const same = old?.ref.uid === record.ref.uid && isSame(signatureOf(old), signatureOf(record));
        const changedAt = firstListing ? Math.min(record.writtenAt, now) : now;
        dates.set(record, (same ? dates.get(old) : undefined) ?? changedAt);
      }
      for (const record of gone) dates.delete(record);
      known = records;
    },
  };
}

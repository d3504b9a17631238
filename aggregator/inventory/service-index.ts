// Finds Services and their slices by `namespace/name`, at a cost that grows only with what has changed.
import { addTo } from '../../core/basics/collections.ts';
import { labelOf } from '../../core/services/statement.ts';
import { difference } from './objects/unchanged.ts';
import type { ServiceRecord, SliceRecord } from './services.ts';

export interface ServiceIndex {
  /** Gives the Services that the changes touch, each with the record that it had before. */
  update(records: ServiceRecord[], slices: SliceRecord[]): Map<string, ServiceRecord | undefined>;
  recordOf(label: string): ServiceRecord | undefined;
  slicesOf(label: string): SliceRecord[];
}

export function createServiceIndex(): ServiceIndex {
  const recordOf = new Map<string, ServiceRecord>();
  const slicesOf = new Map<string, SliceRecord[]>();
  let last = { records: [] as ServiceRecord[], slices: [] as SliceRecord[] };

  return {
    recordOf: (label) => recordOf.get(label),
    slicesOf: (label) => slicesOf.get(label) ?? [],
    update(records, slices) {
      const touched = new Map<string, ServiceRecord | undefined>();
      function touch(label: string): string {
        if (!touched.has(label)) touched.set(label, recordOf.get(label));
        return label;
      }

      const sliceChanges = difference(last.slices, slices);
      const goneSlices = new Set(sliceChanges.gone);
      for (const label of new Set(sliceChanges.gone.map((it) => it.service))) {
        const left = slicesOf.get(touch(label))?.filter((it) => !goneSlices.has(it));
        if (left?.length) slicesOf.set(label, left);
        else slicesOf.delete(label);
      }
      for (const slice of sliceChanges.come) addTo(slicesOf, touch(slice.service), slice);

      const { gone, come } = difference(last.records, records);
      for (const record of gone) recordOf.delete(touch(labelOf(record.spec)));
      for (const record of come) recordOf.set(touch(labelOf(record.spec)), record);
      last = { records, slices };
      return touched;
    },
  };
}

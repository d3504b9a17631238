import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createServiceJoin } from './service-join.ts';
import { slimService, slimSlice } from './services.ts';

const service = (id, variant) =>
  slimService({
    metadata: { name: `s${id}`, namespace: 'ns' },
    spec: { clusterIP: ['None', '10.96.0.1'][variant % 2] },
  });
const slice = (id, variant) =>
  slimSlice({
    metadata: { namespace: 'ns', labels: { 'kubernetes.io/service-name': `s${variant}` } },
    endpoints: [{ addresses: [`10.0.0.${id}`] }],
  });

test('any history of changes ends as a join from scratch does, and renews only what differs', () => {
  const step = fc.tuple(fc.constantFrom(service, slice), fc.nat(3), fc.option(fc.nat(3), { freq: 3 }));
  fc.assert(
    fc.property(fc.array(fc.array(step, { maxLength: 4 })), (batches) => {
      const join = createServiceJoin();
      const held = new Map([service, slice].map((make) => [make, new Map()]));
      let before = [];
      for (const batch of batches) {
        for (const [make, id, variant] of batch) {
          if (variant === null) held.get(make).delete(id);
          else held.get(make).set(id, make(id, variant));
        }
        const lists = [...held.values()].map((objects) => [...objects.values()]);
        const after = join(...lists, undefined);
        expect(after).toEqual(createServiceJoin()(...lists, undefined));
        for (const each of after) {
          expect(before.find((old) => JSON.stringify(old) === JSON.stringify(each)) ?? each).toBe(each);
        }
        if (JSON.stringify(before) === JSON.stringify(after) && after.length > 0) expect(after).toBe(before);
        before = after;
      }
    }),
  );
});

test('one changed slice reads no other Service or slice', () => {
  const join = createServiceJoin();
  const records = [0, 1, 2].map((id) => service(id, 0));
  const slices = [0, 1, 2].map((id) => slice(id, id));
  join(records, slices, 1);
  const unread = { get: () => expect.unreachable() };
  for (const id of [0, 2]) {
    Object.defineProperty(records[id], 'spec', unread);
    Object.defineProperty(slices[id], 'service', unread);
  }
  expect(join(records, slices.with(1, slice(9, 1)), 2).map(({ changedAt }) => changedAt)).toEqual([1, 2, 1]);
});

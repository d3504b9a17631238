import { expect, test } from 'vitest';
import { createArrivals } from './arrivals.ts';

test('forgets the longest silent sender first', () => {
  const arrivals = createArrivals();
  for (let sender = 0; sender < 300; sender++) {
    arrivals.record(`${sender}`, '10.0.0.1');
    arrivals.record('steady', '::ffff:10.0.0.2');
  }
  const known = ['0', '299', 'steady'].map((sender) => arrivals.agoMs(sender, '10.0.0.1') !== undefined);
  expect(known).toEqual([false, true, true]);
});

import { expect, test } from 'vitest';
import { LIMITS, meteredCluster, OUTAGE_FACTOR, OUTAGES } from './load.ts';

// 100 nodes are the fewest for which the limits hold, and so the costliest for each node.
test.each([
  ['Service rules gone everywhere', 'service-proxy-broken'],
  ['upstream silent', 'dns-upstream-timeout'],
])('100 nodes stay within the limits, and within twice them with %s', { timeout: 60_000 }, async (outage, code) => {
  const { model, measure, found } = await meteredCluster(100);
  const healthy = await measure(20);
  expect(healthy.perNode).toBeLessThanOrEqual(LIMITS.perNode);
  expect(healthy.upstream).toBeLessThanOrEqual(LIMITS.upstream);
  model.stage(OUTAGES[outage](model));
  const { perNode, upstream, api } = await measure(50);
  expect(perNode).toBeLessThanOrEqual(OUTAGE_FACTOR * LIMITS.perNode);
  expect(upstream).toBeLessThanOrEqual(OUTAGE_FACTOR * LIMITS.upstream);
  expect(api).toBeLessThanOrEqual(7);
  expect([...found.keys()]).toEqual([code]);
});

import { expect, test } from 'vitest';
import { LIMITS, meteredCluster, OUTAGE_FACTOR, OUTAGES } from './load.ts';
import { slowTest } from './sample.ts';
import { exactly, watch } from './scenario.ts';

// 100 nodes are the fewest for which the limits hold, and this outage is the costliest for each of them.
test('100 nodes stay within the limits, and within twice them in an outage', async () => {
  const { model, measure } = await meteredCluster(100);
  // Some probes run only once a minute, so a shorter time would not give the mean.
  const healthy = await measure(60);
  expect(healthy.perNode).toBeLessThanOrEqual(LIMITS.perNode);
  expect(healthy.upstream).toBeLessThanOrEqual(LIMITS.upstream);
  model.stage(OUTAGES['Service rules gone everywhere'](model));
  const { perNode, upstream, api } = await measure(30);
  expect(perNode).toBeGreaterThan(healthy.perNode);
  expect(perNode).toBeLessThanOrEqual(OUTAGE_FACTOR * LIMITS.perNode);
  expect(upstream).toBeLessThanOrEqual(OUTAGE_FACTOR * LIMITS.upstream);
  expect(api).toBeLessThanOrEqual(7);
});

slowTest('a silent upstream is named for the whole cluster, although 1,000 nodes share the budget', async () => {
  const { model } = await meteredCluster(1000);
  model.stage(OUTAGES['upstream silent'](model));
  const wanted = [{ code: 'dns-upstream-timeout', nodes: [] }];
  const { findings } = await watch(model, wanted).until('opening', 30, exactly(wanted));
  expect(findings[0].summary).toMatch(/^Cluster DNS gets no usable answer/);
});

import { Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { registerRunMetrics } from './run-metrics.ts';

test('every run is counted, and only those that passed are timed', async () => {
  const registry = new Registry();
  const observe = registerRunMetrics(registry);
  const probe = { kind: 'dns', purpose: 'cluster' };
  for (const sample of [{ rttMs: 500 }, { rttMs: 3000 }, { rttMs: 2000, fault: 'timeout' }]) observe(probe, sample);
  expect((await registry.metrics()).split('\n')).toEqual(
    expect.arrayContaining([
      'whydns_probes_total{check="dns-cluster",result="ok"} 2',
      'whydns_probes_total{check="dns-cluster",result="timeout"} 1',
      'whydns_probe_duration_seconds_bucket{le="0.25",check="dns-cluster"} 0',
      'whydns_probe_duration_seconds_bucket{le="0.5",check="dns-cluster"} 1',
      'whydns_probe_duration_seconds_bucket{le="+Inf",check="dns-cluster"} 2',
      'whydns_probe_duration_seconds_sum{check="dns-cluster"} 3.5',
      'whydns_probe_duration_seconds_count{check="dns-cluster"} 2',
    ]),
  );
});

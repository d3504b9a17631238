// Counts steady runs, of which a large cluster has over ten thousand a second.

import { Counter, Histogram, type Registry } from 'prom-client';
import type { Sample } from '../../core/evidence/series.ts';
import { checkOf } from '../../core/kinds/traits.ts';
import type { Probe } from '../../core/probes/probe.ts';

const BUCKETS_S = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2];

export type ObserveRun = (probe: Probe, sample: Sample) => void;

export function registerRunMetrics(registry: Registry): ObserveRun {
  const runs = new Counter({
    name: 'whydns_probes_total',
    help: 'Steady probe runs, by result.',
    labelNames: ['check', 'result'],
    registers: [registry],
  });
  const duration = new Histogram({
    name: 'whydns_probe_duration_seconds',
    help: 'Time of steady probe runs that passed.',
    labelNames: ['check'],
    buckets: BUCKETS_S,
    registers: [registry],
  });
  return (probe, { fault, rttMs }) => {
    const check = checkOf(probe);
    if (check === undefined) return;
    runs.inc({ check, result: fault ?? 'ok' });
    if (fault === undefined) duration.observe({ check }, rttMs / 1000);
  };
}

// Counts steady runs, of which a large cluster has over ten thousand a second. prom-client would hash the labels of
// each, so they are tallied here. Its histogram takes only single values, so that one's text is written here too.
import { Counter, type Registry } from 'prom-client';
import type { Sample } from '../../core/evidence/series.ts';
import { checkOf } from '../../core/kinds/traits.ts';
import type { Fault } from '../../core/probes/fault.ts';
import type { Probe } from '../../core/probes/probe.ts';

export const BUCKETS_S = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2];
const DURATION = 'whydns_probe_duration_seconds';

export interface RunMetrics {
  observe(probe: Probe, sample: Pick<Sample, 'fault' | 'rttMs'>): void;
  renderDurations(): string;
}

interface Tally {
  failed: Map<Fault, number>;
  passed: number;
  seconds: number;
  /** Each run is only in the first bucket that holds it. */
  inBucket: number[];
}

function durationLines(check: string, { passed, seconds, inBucket }: Tally): string[] {
  let within = 0;
  const buckets = [...BUCKETS_S, '+Inf'].map((bound, index) => {
    within += inBucket[index] ?? 0;
    return `${DURATION}_bucket{le="${bound}",check="${check}"} ${within}\n`;
  });
  return [
    ...buckets,
    `${DURATION}_sum{check="${check}"} ${seconds}\n`,
    `${DURATION}_count{check="${check}"} ${passed}\n`,
  ];
}

export function registerRunMetrics(registry: Registry): RunMetrics {
  const tallies = new Map<string, Tally>();
  new Counter({
    name: 'whydns_probes_total',
    help: 'Steady probe runs, by result.',
    labelNames: ['check', 'result'],
    registers: [registry],
    collect() {
      this.reset();
      for (const [check, { passed, failed }] of tallies) {
        if (passed > 0) this.inc({ check, result: 'ok' }, passed);
        for (const [result, runs] of failed) this.inc({ check, result }, runs);
      }
    },
  });

  function startTally(check: string): Tally {
    const tally = { failed: new Map(), passed: 0, seconds: 0, inBucket: Array(BUCKETS_S.length + 1).fill(0) };
    tallies.set(check, tally);
    return tally;
  }

  return {
    observe(probe, { fault, rttMs }) {
      const check = checkOf(probe);
      if (check === undefined) return;
      const tally = tallies.get(check) ?? startTally(check);
      if (fault !== undefined) {
        tally.failed.set(fault, (tally.failed.get(fault) ?? 0) + 1);
        return;
      }
      const seconds = rttMs / 1000;
      let bucket = 0;
      while (seconds > (BUCKETS_S[bucket] ?? Infinity)) bucket++;
      tally.inBucket[bucket] = (tally.inBucket[bucket] ?? 0) + 1;
      tally.passed++;
      tally.seconds += seconds;
    },
    renderDurations: () =>
      [
        `# HELP ${DURATION} Time of steady probe runs that passed.\n# TYPE ${DURATION} histogram\n`,
        ...[...tallies].flatMap(([check, tally]) => (tally.passed > 0 ? durationLines(check, tally) : [])),
      ].join(''),
  };
}

// Counts steady runs, of which a large cluster has over ten thousand a second.
import type { Sample } from '../../core/evidence/series.ts';
import type { Probe } from '../../core/probes/probe.ts';
import { header, label, line } from './exposition.ts';

const BUCKETS_S = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, Number.POSITIVE_INFINITY];
const [RUNS, DURATION] = ['probes_total', 'probe_duration_seconds'];

export interface RunMetrics {
  observe(probe: Probe, sample: Sample): void;
  render(): string;
}

interface Tally {
  results: Map<string, number>;
  /** Not cumulative. */
  buckets: number[];
  seconds: number;
}

// Joining the words anew for each run would cost more than counting it.
const dnsChecks = new Map<string, string>();

/** The label `check`: a closed set. */
export function checkOf(probe: Probe): string {
  if (probe.kind === 'echo') return probe.bytes ? 'echo-full-size' : probe.network === 'pod' ? 'echo-pod' : 'echo-host';
  if (probe.kind !== 'dns') return probe.kind;
  if (!dnsChecks.has(probe.purpose)) dnsChecks.set(probe.purpose, `dns-${probe.purpose}`);
  return dnsChecks.get(probe.purpose) ?? '';
}

function durationLines(check: string, { results, buckets, seconds }: Tally): string[] {
  if (!results.has('ok')) return [];
  let count = 0;
  const cumulative = BUCKETS_S.map((bound, index) => {
    count += buckets[index] ?? 0;
    return line(`${DURATION}_bucket`, `le="${Number.isFinite(bound) ? bound : '+Inf'}",${check}`, count);
  });
  return [...cumulative, line(`${DURATION}_sum`, check, seconds), line(`${DURATION}_count`, check, count)];
}

export function createRunMetrics(): RunMetrics {
  const tallies = new Map<string, Tally>();
  return {
    observe(probe, { fault, rttMs }) {
      const check = checkOf(probe);
      let tally = tallies.get(check);
      if (!tally) {
        tally = { results: new Map(), buckets: BUCKETS_S.map(() => 0), seconds: 0 };
        tallies.set(check, tally);
      }
      const result = fault ?? 'ok';
      tally.results.set(result, (tally.results.get(result) ?? 0) + 1);
      if (fault !== undefined) return;
      const seconds = rttMs / 1000;
      const bucket = BUCKETS_S.findIndex((bound) => seconds <= bound);
      tally.buckets[bucket] = (tally.buckets[bucket] ?? 0) + 1;
      tally.seconds += seconds;
    },
    render() {
      const all = [...tallies].map(([check, tally]) => [label('check', check), tally] as const);
      return [
        header(RUNS, 'counter', 'Steady probe runs, by result.'),
        ...all.flatMap(([check, { results }]) =>
          [...results].map(([result, count]) => line(RUNS, `${check},${label('result', result)}`, count)),
        ),
        header(DURATION, 'histogram', 'Time of steady probe runs that passed.'),
        ...all.flatMap(([check, tally]) => durationLines(check, tally)),
      ].join('');
    },
  };
}

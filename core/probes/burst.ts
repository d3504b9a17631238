// A single run cannot tell a lossy path from a lost packet, so such paths are asked again in bursts.
import type { Probe } from './probe.ts';

type WithRuns<P> = P extends unknown ? ('runs' extends keyof P ? P : never) : never;
export type Burstable = WithRuns<Probe>;

export const BURST_MARK = ' burst';
/** What a sweep tries first on each path. It shows a loss of 10% nine times in ten. */
export const SCREENING_RUNS = 20;
// At the default timeout, 100 runs a second.
export const RUN_GAPS_PER_TIMEOUT = 200;

export function runsOf(probe: Probe): number | undefined {
  return 'runs' in probe ? probe.runs : undefined;
}

/** The id of the probe that a burst repeats. */
export function repeatedBy({ id }: Probe): string {
  return id.slice(0, -BURST_MARK.length);
}

/** A burst that loses no more than this share has passed. */
export const NOTABLE_LOSS = 0.02;

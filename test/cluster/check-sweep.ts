import { sweep } from './api.ts';
import { sleep, stopwatch } from './clock.ts';
import { WrongReport } from './failure.ts';
import { differences, forbiddenFindings, type Report, relevantFindings } from './report.ts';
import type { Expectation } from './scenario.ts';

export const HEALTHY_SWEEP_LIMIT_SECONDS = 3;
const STAGED_SWEEP_LIMIT_SECONDS = 15;

interface Options {
  names?: string[];
  evidence?: boolean;
  agents?: number;
  limitSeconds?: number;
  /** Sweeps are repeated for so long, as long as they give nothing but these findings. */
  patience?: { seconds: number; meanwhile: Expectation[] };
}

/** Throws unless a sweep gives exactly the expected findings, in time. */
export async function checkSweep(
  what: string,
  expected: Expectation[],
  { names, evidence, agents, limitSeconds = STAGED_SWEEP_LIMIT_SECONDS, patience }: Options = {},
): Promise<{ report: Report; seconds: number }> {
  for (const waited = stopwatch(); ; await sleep(1)) {
    const elapsed = stopwatch();
    const report = await sweep({ names, evidence });
    const seconds = elapsed();
    const problems = differences(report, expected, agents);
    const slow = seconds > limitSeconds;
    if (slow) problems.push(`it took ${seconds.toFixed(1)} s, over ${limitSeconds} s`);
    if (problems.length === 0) return { report, seconds };
    const mayRepeat =
      patience && waited() < patience.seconds && forbiddenFindings(report, patience.meanwhile).length === 0;
    if (slow || !mayRepeat) {
      throw new WrongReport(`${what}: ${problems.join('; ')}`, report, relevantFindings(report, expected));
    }
  }
}

import { count, list } from '../basics/words.ts';

/** What was taken from saved evidence to make it fit. */
export interface LeftOut {
  /** Older results of probes that are still there. */
  samples: number;
  /** Whole probes that had no failure. */
  passing: number;
  /** Whole probes that had one. */
  failing: number;
}

export const lacksProbes = (leftOut: LeftOut | undefined): boolean => Boolean(leftOut?.passing || leftOut?.failing);

/** Undefined where nothing is missing. */
export function describeLeftOut(leftOut: LeftOut | undefined): string | undefined {
  const { samples = 0, passing = 0, failing = 0 } = leftOut ?? {};
  const parts = list([
    samples > 0 ? count(samples, 'older sample') : undefined,
    passing > 0 ? count(passing, 'passing probe') : undefined,
    failing > 0 ? count(failing, 'failing probe') : undefined,
  ]);
  if (!parts) return undefined;
  const kept = lacksProbes(leftOut)
    ? 'Its report was made from all the evidence.'
    : 'It holds the latest result of every probe.';
  return `To fit its size limit, the bundle leaves out ${parts}. ${kept}`;
}

// Puts a bundle together within its size limit, whatever the aggregator has sent.
import type { LeftOut } from '../../core/evidence/left-out.ts';
import type { Series } from '../../core/evidence/series.ts';
import { createTrimmer } from '../../core/evidence/trim.ts';
import type { Download } from './download.ts';
import { MAX_BUNDLE_BYTES, tooLargeToSave } from './file.ts';
import { type Bundle, bundlePieces, weightOf } from './format.ts';

/** What the aggregator is asked to trim to. It goes by an estimate, and knows nothing of the report and the history. */
export const TRIM_TO_BYTES = MAX_BUNDLE_BYTES - (24 << 20);
/** For the statement of what is left out. */
const RESERVED_BYTES = 1024;

export interface Fitted {
  /** The text of the file. */
  pieces: Iterable<string>;
  leftOut: LeftOut;
}

/** The series of `bundle` are in `download`. */
export function fitBundle(
  bundle: Bundle,
  { series, weight }: Omit<Download<unknown>, 'answer'>,
  maxBytes: number = MAX_BUNDLE_BYTES,
): Fitted {
  const { evidence, report } = bundle;
  const leftOut = { samples: 0, passing: 0, failing: 0, ...evidence.leftOut };
  let room = maxBytes - RESERVED_BYTES;
  for (const piece of bundlePieces(bundle)) room -= weightOf(piece);
  if (room < 0) throw tooLargeToSave(maxBytes);

  let kept = series;
  if (weight > room) {
    const weigh = (each: Series): number => weightOf(`${JSON.stringify(each)},`);
    const trimmer = createTrimmer({ now: evidence.now, findings: report.findings, weigh });
    for (const each of series()) trimmer.measure(each);
    // The head of the file says what is left out, so that is counted first.
    for (const _ of trimmer.fit(series(), room, leftOut));
    kept = () => trimmer.fit(series(), room, { ...leftOut });
  }
  const isWhole = Object.values(leftOut).every((amount) => amount === 0);
  const saved = { ...evidence, leftOut: isWhole ? undefined : leftOut };
  return { pieces: bundlePieces({ ...bundle, evidence: saved }, kept()), leftOut };
}

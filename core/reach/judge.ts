// Walks the hops of a measured path. The route calls it with the measurement alone, and the command again with more.
import { plain } from '../basics/text.ts';
import type { Status } from '../report/answer.ts';
import type { CallerFacts } from './model/facts.ts';
import type { Measurement } from './model/measurement.ts';
import type { Hop, HopJudge, Path, Reach } from './model/result.ts';
import { callerWords, targetWords } from './model/words.ts';
import { POLICY_HOPS } from './policies/hops.ts';

/** In the order in which a connection meets them. */
const HOPS: HopJudge[] = [...POLICY_HOPS];

function uniqueBy<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

function plainHop(hop: Hop): Hop {
  const { from, summary, details } = hop;
  return { ...hop, from: from && plain(from), summary: plain(summary), details: details?.map((line) => plain(line)) };
}

function summaryOf(path: Path, status: Status, deciding: Hop | undefined): string {
  const way = `from ${callerWords(path)} to ${targetWords(path.measurement)}`;
  if (status === 'healthy') return `The path ${way} works.`;
  return status === 'degraded'
    ? `The path ${way} is broken: ${deciding?.summary}.`
    : `whydns cannot tell whether the path ${way} works: ${deciding?.summary}.`;
}

export function judge(measurement: Measurement, facts?: CallerFacts): Reach {
  const path = { measurement, facts };
  const verdicts = HOPS.flatMap((judgeHop) => judgeHop(path) ?? []);
  const broken = verdicts.find(({ hop }) => hop.state === 'broken');
  const unknown = verdicts.find(({ hop }) => hop.state === 'unknown');
  const status = broken ? 'degraded' : unknown ? 'unknown' : 'healthy';
  // A fault makes the hops after it fail too, so only the first is named.
  const remarks = verdicts.flatMap(({ findings = [] }) => findings.filter(({ severity }) => severity === 'info'));
  return {
    generatedAt: measurement.generatedAt,
    status,
    summary: plain(summaryOf(path, status, (broken ?? unknown)?.hop), 2000),
    hops: verdicts.map(({ hop }) => plainHop(hop)),
    findings: uniqueBy([...(broken?.findings ?? []), ...remarks], ({ id }) => id),
    notChecked: uniqueBy(
      verdicts.flatMap(({ notChecked = [] }) => notChecked),
      ({ check, reason }) => check + reason,
    ),
    notes: [...new Set(verdicts.flatMap(({ notes = [] }) => notes.map((note) => plain(note))))],
    measurement,
  };
}

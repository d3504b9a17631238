// Walks the hops of a measured path. The route calls it with the measurement alone, and the command again with more.
import { distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import { list } from '../basics/words.ts';
import type { Status } from '../report/answer.ts';
import type { Finding } from '../report/finding.ts';
import { backendsHop } from './hops/backends.ts';
import { endpointsHop } from './hops/endpoints.ts';
import { nameHop } from './hops/name.ts';
import { networkHop } from './hops/network.ts';
import { serviceHop } from './hops/service.ts';
import { serviceRulesHop } from './hops/service-rules.ts';
import { podNetworkHop } from './inside/hop.ts';
import type { CallerFacts } from './model/facts.ts';
import type { Measurement } from './model/measurement.ts';
import type { Hop, HopJudge, Path, Reach } from './model/result.ts';
import { callerWords, targetWords } from './model/words.ts';
import { POLICY_HOPS } from './policies/hops.ts';
import { httpHop } from './web/http.ts';
import { tlsHop } from './web/tls.ts';

/** In the order in which a connection meets them. */
const HOPS: HopJudge[] = [
  nameHop,
  serviceHop,
  endpointsHop,
  ...POLICY_HOPS,
  podNetworkHop,
  serviceRulesHop,
  networkHop,
  backendsHop,
  tlsHop,
  httpHop,
];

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
    : `whydns cannot tell whether the path ${way} works: ${deciding?.summary ?? 'no backend was judged'}.`;
}

function otherFaults({ clusterFindings }: Measurement, given: Finding[]): string | undefined {
  const others = clusterFindings.filter(({ id }) => !given.some((finding) => finding.id === id));
  if (others.length === 0) return undefined;
  return `The cluster also has ${list(others.map(({ code }) => code))}, which this answer does not blame. See whydns status.`;
}

export function judge(measurement: Measurement, facts?: CallerFacts): Reach {
  const path = { measurement, facts };
  const verdicts = HOPS.flatMap((judgeHop) => judgeHop(path) ?? []);
  const broken = verdicts.find(({ hop }) => hop.state === 'broken');
  const unknown = verdicts.find(({ hop }) => hop.state === 'unknown');
  const status = broken ? 'degraded' : unknown || measurement.backends.length === 0 ? 'unknown' : 'healthy';
  // A fault makes the hops after it fail too, so only the first is named.
  const remarks = verdicts.flatMap(({ findings = [] }) => findings.filter(({ severity }) => severity === 'info'));
  const findings = uniqueBy([...(broken?.findings ?? []), ...remarks], ({ id }) => id);
  return {
    generatedAt: measurement.generatedAt,
    status,
    summary: plain(summaryOf(path, status, (broken ?? unknown)?.hop), 2000),
    hops: verdicts.map(({ hop }) => plainHop(hop)),
    findings,
    notChecked: uniqueBy(
      verdicts.flatMap(({ notChecked = [] }) => notChecked),
      ({ check, reason }) => check + reason,
    ),
    notes: distinct([...verdicts.flatMap(({ notes = [] }) => notes), otherFaults(measurement, findings)]).map((note) =>
      plain(note),
    ),
    measurement,
  };
}

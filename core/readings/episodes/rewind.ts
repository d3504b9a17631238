// The evidence as it would be if an episode that has ended were still going on, with all of its timeouts known.
import { overlaid } from '../../basics/overlaid.ts';
import { type Steps, visit } from '../../basics/steps.ts';
import { FAILURES_TO_CONFIRM, type Sample, type Series } from '../../evidence/series.ts';
import { type Shelf, shelfOf } from '../../evidence/series-index.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import { repeatedBy, runsOf } from '../../kinds/index.ts';
import { burstsOf } from './bursts.ts';
import type { Span } from './spans.ts';
import type { SpellLog } from './spells.ts';

/** A run that a retry saved after the end did not pass during the episode. */
function runsUntil({ samples }: Series, { to }: Span): Sample[] {
  const end = samples.findIndex(({ at, rttMs, fault }) => !fault && at + rttMs > to);
  return end < 0 ? samples : samples.slice(0, end);
}

function rewound(series: Series, episode: Span, log: SpellLog, snapshot: Snapshot): Series {
  const hasFailed = (path?: Series): boolean => !!path && log.of(path).some(({ to }) => to >= episode.from);
  const samples = runsOf(series.probe)
    ? burstsOf(series, episode, hasFailed(snapshot.series.get(repeatedBy(series.probe))), snapshot.settings)
    : runsUntil(series, episode);
  const lastOk = samples.findLastIndex(({ fault }) => !fault);
  const run = samples.slice(lastOk + 1);
  const [first] = run;
  const lastFailedAt = samples.findLast(({ fault }) => fault)?.at;
  const spells = log.of(series);
  const spell = first && spells.find(({ from, to }) => from <= first.at && first.at <= to);
  const since = Math.min(spell?.from ?? Infinity, first?.at ?? Infinity);
  // Where its successes have left the samples, all that is known is that the path has worked.
  const lastOkAt = samples[lastOk]?.at ?? (series.lastOkAt && Math.min(series.lastOkAt, since - 1, episode.from - 1));
  const past = { ...series, samples, lastOkAt, lastFailedAt };
  if (!first) return { ...past, failures: 0, failingSince: undefined };
  // An agent that was cut off got no follow-ups. Its one failure is confirmed by those of the earlier episodes.
  const isThroughout = (lastOkAt ?? 0) < episode.from && first.at <= episode.to;
  const total = spells.reduce((sum, { failures }) => sum + failures, 0);
  const failures = Math.max(run.length, spell?.failures ?? 0);
  return isThroughout && Math.max(total, failures) > 1
    ? { ...past, failures: Math.max(FAILURES_TO_CONFIRM, total, failures), failingSince: Math.min(since, episode.from) }
    : { ...past, failures, failingSince: since };
}

/** Only the series that have failed and the follow-ups are copied. The rest passed before, during and after. */
export function* rewind(snapshot: Snapshot, episode: Span, log: SpellLog): Steps<Snapshot & { isPast: true }> {
  const { index, settings } = snapshot;
  const copies = new Map<Series, Series>();
  const inspections = index.planned('inspect');
  yield* visit([...index.troubled, ...index.followUps, ...inspections], (each) => {
    if (!copies.has(each)) copies.set(each, rewound(each, episode, log, snapshot));
  });
  const asThen = (all: Iterable<Series>): Series[] => Array.from(all, (each) => copies.get(each) ?? each);
  const series = overlaid(snapshot.series, new Map(Array.from(copies.values(), (each) => [each.probe.id, each])));
  const touched = new Set(Array.from(copies.keys(), ({ probe }) => shelfOf(probe)));
  const shelves = new Map<Shelf, Series[]>();
  return {
    ...snapshot,
    isPast: true,
    now: episode.to + settings.timeoutMs,
    series,
    index: {
      followUps: new Set(asThen(index.followUps)),
      troubled: new Set(asThen(index.troubled)),
      sluggish: new Set(asThen(index.sluggish)),
      planned(shelf) {
        if (!touched.has(shelf)) return index.planned(shelf);
        const list = shelves.get(shelf) ?? asThen(index.planned(shelf));
        shelves.set(shelf, list);
        return list;
      },
    },
  };
}

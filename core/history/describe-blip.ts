import { distinct, groupBy } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import { count, duration, list } from '../basics/words.ts';
import type { Blip } from '../cluster/happenings.ts';
import type { Series } from '../evidence/series.ts';
import { type Shelf, shelfOf } from '../evidence/series-index.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { SAMPLES_KEPT } from '../evidence/store.ts';
import type { Conclusion } from '../findings/engine.ts';
import { checkOf, describeProbe } from '../kinds/traits.ts';
import type { Probe } from '../probes/probe.ts';
import type { Span } from '../readings/episodes/spans.ts';
import type { Spell } from '../readings/episodes/spells.ts';
import { likelyCause } from './likely-cause.ts';

const MAX_NODES = 20;
const MAX_EXAMPLES = 3;

const inWords = (check: string): string =>
  check.startsWith('dns-') ? 'DNS lookups' : check.startsWith('echo-') ? 'packets between nodes' : `${check} probes`;

const endsOf = (probe: Probe): (string | undefined)[] => [probe.node, probe.kind === 'echo' ? probe.peer : undefined];

/** Where all the echoes that failed share one node, the rest were only at their far ends. */
function nodesOf(probes: Probe[]): string[] {
  const echoes = probes.filter(({ kind }) => kind === 'echo').map(endsOf);
  const shared = distinct(echoes[0] ?? []).filter((node) => echoes.every((ends) => ends.includes(node)));
  return shared.length === 1 ? shared : distinct(probes.flatMap(endsOf)).sort();
}

/** A path that runs seldom may not have run at all meanwhile, and then says nothing. */
function wasTried({ samples }: Series, { from, to }: Span): boolean {
  const hasMovedOn = samples.length >= SAMPLES_KEPT && (samples[0]?.at ?? 0) > to;
  return hasMovedOn || samples.some(({ at }) => at >= from && at <= to);
}

export function describeBlip(span: Span, spells: Spell[], cause: Conclusion | undefined, { index }: Snapshot): Blip {
  const failed = new Set(spells.toSorted((a, b) => b.failures - a.failures).map(({ series }) => series));
  const probes = [...failed].map(({ probe }) => probe);
  const passed = groupBy(
    distinct<Shelf>(probes.map(shelfOf))
      .flatMap((shelf) => index.planned(shelf))
      .filter((series) => !failed.has(series) && wasTried(series, span)),
    ({ probe }) => checkOf(probe),
  );
  const paths = [...groupBy(probes, (probe) => checkOf(probe) ?? '')]
    .map(([check, { length }]) => ({ check, failed: length, tried: length + (passed.get(check)?.length ?? 0) }))
    .sort((a, b) => b.failed - a.failed);
  const tried = paths.reduce((sum, each) => sum + each.tried, 0);
  const share = Number((failed.size / tried).toPrecision(2));
  const nodes = cause?.nodes?.length ? cause.nodes : nodesOf(probes);
  const likely = cause ? { code: cause.cause.code, summary: cause.summary } : likelyCause([...failed], nodes);
  const what = list(paths.map(({ check }) => inWords(check)));
  const lasted = duration(Math.max(1, Math.round((span.to - span.from) / 1000)) * 1000);
  return {
    since: new Date(span.from).toISOString(),
    until: new Date(span.to).toISOString(),
    summary: `${what} failed for about ${lasted}, on ${failed.size} of ${count(tried, 'path')} (${Math.round(share * 100) || 'under 1'}%)`,
    share,
    nodes: nodes.slice(0, MAX_NODES).map((node) => plain(node)),
    paths,
    examples: probes.slice(0, MAX_EXAMPLES).map((probe) => plain(describeProbe(probe), 200)),
    cause: likely && { code: likely.code, summary: plain(likely.summary, 300) },
  };
}

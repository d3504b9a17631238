// What each resolver makes of the replies.
import { distinct, groupBy } from '../../core/basics/collections.ts';
import { duration, list } from '../../core/basics/words.ts';
import type { ExplainedLookup, Explanation } from '../../core/explain/explanation.ts';
import type { ResolverName } from '../../core/resolvers/resolv-conf.ts';
import type { Paint, Style } from '../terminal/terminal.ts';
import { type Row, tableLines } from './table.ts';

export const RESOLVER_LABELS: Record<ResolverName, string> = { glibc: 'glibc', musl: 'musl', go: 'Go' };
/** The shortest timeout that a resolver has. */
const SLOW_MS = 1000;

const RESULTS: Record<ExplainedLookup['result'], { label: string; verb: string; style: Style }> = {
  found: { label: 'resolves', verb: 'resolves', style: 'green' },
  'wrong-answer': { label: 'WRONG ANSWER', verb: "gets a search domain's address", style: 'red' },
  'not-found': { label: 'not found', verb: 'is not found', style: 'red' },
  'try-again': { label: 'temporary failure', verb: 'fails', style: 'red' },
  unknown: { label: 'unknown', verb: 'could not be followed', style: 'yellow' },
};

const labelsOf = (lookups: ExplainedLookup[]): string => list(lookups.map(({ resolver }) => RESOLVER_LABELS[resolver]));
const isSlow = ({ result, ms }: ExplainedLookup): boolean => result === 'found' && ms >= SLOW_MS;

/** "resolves under glibc and Go, but is not found under musl". */
export function verdictOf(lookups: ExplainedLookup[]): string {
  const verbOf = (lookup: ExplainedLookup): string => RESULTS[lookup.result].verb + (isSlow(lookup) ? ' slowly' : '');
  const parts = [...groupBy(lookups, verbOf)].map(([verb, group]) => `${verb} under ${labelsOf(group)}`);
  return parts.length === 2 ? parts.join(', but ') : parts.join('; ');
}

function rowOf(lookup: ExplainedLookup, name: string): Row {
  const { resolver, result, addresses, foundAs, fromHostsFile, queries, ms } = lookup;
  const searched = foundAs && foundAs !== name.replace(/\.$/, '') ? `as ${foundAs}` : '';
  const cost = result === 'unknown' ? ['', ''] : [String(queries), duration(ms)];
  const source = fromHostsFile ? 'from /etc/hosts' : searched;
  return {
    cells: [RESOLVER_LABELS[resolver], RESULTS[result].label, ...cost, `${list(addresses, 3)} ${source}`],
    style: isSlow(lookup) ? 'yellow' : RESULTS[result].style,
  };
}

export function lookupLines({ name, lookups }: Explanation, paint: Paint): string[] {
  const header: Row = { cells: ['RESOLVER', 'RESULT', 'QUERIES', 'TIME', 'ADDRESSES'], style: 'bold' };
  return ['', ...tableLines([header, ...lookups.map((lookup) => rowOf(lookup, name))], paint)];
}

/** Why one image works and another does not. */
export function differenceOf(lookups: ExplainedLookup[]): string | undefined {
  const known = lookups.filter(({ result }) => result !== 'unknown');
  const endings = distinct(known.map(({ result, addresses }) => `${result} ${addresses.toSorted()}`));
  if (endings.length < 2) return undefined;
  const ends = groupBy(known, ({ steps, foundAs }) => foundAs ?? steps.at(-1)?.name ?? 'no query');
  const where = [...ends].map(([last, group]) => `${labelsOf(group)} at ${last}`).join('; ');
  const walks = ends.size > 1 ? ` The walk ends for ${where}.` : '';
  return `The resolvers differ, so the result depends on the image: Alpine has musl, most others glibc, and a static Go program its own.${walks}`;
}

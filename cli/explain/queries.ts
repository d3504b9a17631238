// The table of what was asked, and what came back.
import { distinct } from '../../core/basics/collections.ts';
import { duration, list } from '../../core/basics/words.ts';
import type { Attempt, ExplainedQuery, Explanation } from '../../core/explain/explanation.ts';
import type { Outcome } from '../../core/resolvers/lookup.ts';
import type { Paint, Style } from '../terminal/terminal.ts';
import { RESOLVER_LABELS } from './lookups.ts';
import { type Row, tableLines } from './table.ts';

const REPLIES: Record<Exclude<Outcome, 'addresses'>, string> = {
  nxdomain: 'NXDOMAIN',
  nodata: 'no record',
  'cname-only': 'no record',
  lame: 'empty, no recursion',
  servfail: 'SERVFAIL',
  refused: 'REFUSED',
  notimp: 'NOTIMP',
  formerr: 'FORMERR',
  timeout: 'no reply',
  'port-unreachable': 'unreachable',
};
const ORDINARY: readonly Outcome[] = ['addresses', 'nxdomain', 'nodata', 'cname-only'];

function replyOf({ outcome, addresses, cname }: Attempt): string {
  const reply = outcome === 'addresses' ? list(addresses, 1) : REPLIES[outcome];
  return cname ? `${reply} (CNAME ${cname})` : reply;
}

function styleOf({ attempts, sentBy }: ExplainedQuery): Style | undefined {
  if (sentBy.length === 0) return 'dim';
  if (attempts.length === 0) return 'yellow';
  return attempts.every(({ outcome }) => ORDINARY.includes(outcome)) ? undefined : 'red';
}

function rowOf(query: ExplainedQuery, resolvers: number): Row {
  const { name, type, server, attempts, sentBy } = query;
  const last = attempts.at(-1);
  const reply = distinct(attempts.map(replyOf)).join(', then ') || 'not measured';
  const senders = sentBy.length === resolvers ? 'all' : sentBy.map((each) => RESOLVER_LABELS[each]).join(', ');
  return {
    cells: [name, type, server, reply, last ? duration(last.ms) : '', senders || 'none'],
    style: styleOf(query),
  };
}

export function queryLines({ name, queries, lookups }: Explanation, paint: Paint): string[] {
  // Where no walk gets as far as the name itself, its addresses show what was missed.
  const shown = queries.filter(
    (query) => query.sentBy.length > 0 || (query.name === name && query.attempts.at(-1)?.outcome === 'addresses'),
  );
  if (shown.length === 0) return [];
  const header: Row = { cells: ['NAME', 'TYPE', 'SERVER', 'REPLY', 'TIME', 'SENT BY'], style: 'bold' };
  return ['', ...tableLines([header, ...shown.map((query) => rowOf(query, lookups.length))], paint)];
}

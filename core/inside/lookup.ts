// Works a lookup out again from the files and replies that the pod itself has.
import { INSIDE_QUERY_TIMEOUT_MS } from '../../proto/inside.ts';
import { plain } from '../basics/text.ts';
import type { ExplainedLookup, Explanation, MeasuredQuery } from '../explain/explanation.ts';
import { attemptOf, possibleQueries } from '../explain/measure.ts';
import { replay, sameQuery } from '../explain/replay.ts';
import { parseResolvConf, RESOLVERS } from '../resolvers/resolv-conf.ts';
import type { SeenInside } from './seen.ts';

export type InsideLookup = Pick<Explanation, 'resolvConf' | 'waitMs' | 'queries' | 'lookups'>;

function measuredQueries(name: string, { resolvConf, queries }: SeenInside): MeasuredQuery[] {
  const all = RESOLVERS.flatMap((resolver) => possibleQueries(name, parseResolvConf(resolvConf, resolver)));
  const possible = [...new Map(all.map((query) => [`${query.name} ${query.type} ${query.server}`, query])).values()];
  return possible.map((query) => {
    const sent = queries.find(
      ({ name, type, server }) =>
        name.toLowerCase() === query.name.toLowerCase() && type === query.type && server === query.server,
    );
    const attempts = sent?.outcomes.map((outcome) => attemptOf(outcome, query.type)) ?? [];
    return { ...query, attempts, notMeasured: attempts.length > 0 ? undefined : 'the container gave no result' };
  });
}

export function lookUpInside(predicted: Explanation, seen: SeenInside): InsideLookup {
  const { name } = predicted;
  const measured = measuredQueries(name, seen);
  // Only the agent tests for a wildcard, and its verdict on a search domain holds for the pod too.
  const isWrong = ({ foundAs }: ExplainedLookup): boolean =>
    predicted.lookups.some((each) => each.result === 'wrong-answer' && each.foundAs === foundAs);
  const lookups = RESOLVERS.map((resolver) => replay(resolver, seen, name, measured)).map(
    (lookup): ExplainedLookup => (isWrong(lookup) ? { ...lookup, result: 'wrong-answer' } : lookup),
  );
  return {
    resolvConf: seen.resolvConf
      .split('\n')
      .map((line) => plain(line, 4096))
      .join('\n'),
    waitMs: INSIDE_QUERY_TIMEOUT_MS,
    lookups,
    queries: measured.map((query) => ({
      ...query,
      sentBy: lookups.filter(({ steps }) => steps.some((step) => sameQuery(step, query))).map((each) => each.resolver),
    })),
  };
}

// A search domain is meant to answer for a short name. This tells that from one that takes another name's place.
import { distinct } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import type { MeasuredQuery } from './explanation.ts';
import { type Asker, measureWildcard } from './measure.ts';

export interface SearchHit {
  foundAs: string;
  wrong: boolean;
  note?: string;
}

export interface Searched {
  bare: string;
  queries: MeasuredQuery[];
  clusterDomain?: string;
}

const addressesIn = (queries: MeasuredQuery[]): string[] =>
  distinct(queries.flatMap(({ attempts }) => attempts.flatMap(({ addresses }) => addresses)));

export async function judgeSearchHit(asker: Asker, foundAs: string, searched: Searched): Promise<SearchHit> {
  const { bare, queries, clusterDomain } = searched;
  const suffix = foundAs.slice(bare.length + 1);
  const answered = queries.filter((query) => query.name === foundAs && addressesIn([query]).length > 0);
  const got = addressesIn(answered);
  const real = addressesIn(queries.filter(({ name }) => name === bare));
  const overlaps = (others: string[]): boolean => others.some((address) => got.includes(address));
  if (!answered[0] || overlaps(real)) return { foundAs, wrong: false };

  const hidden = real.length > 0 ? ` The name itself has ${list(real)}; write it as "${bare}." to get that.` : '';
  // SERVICE.NAMESPACE may happen to be a public name too, and the Service is what people mean.
  if (clusterDomain && isUnder(suffix, clusterDomain))
    return { foundAs, wrong: false, note: hidden ? `The cluster's ${foundAs} answers first.${hidden}` : undefined };

  const wildcard = overlaps(await measureWildcard(asker, answered[0], suffix));
  if (!wildcard && !hidden) return { foundAs, wrong: false };
  const why = wildcard ? ', as it does for an invented name: it has a wildcard record' : '';
  return { foundAs, wrong: true, note: `The search domain ${suffix} answered instead of ${bare}${why}.${hidden}` };
}

export type Outcome =
  | 'addresses'
  | 'nxdomain'
  | 'nodata'
  | 'cname-only'
  /** An empty NOERROR without AA, RA or additionals. */
  | 'lame'
  | 'servfail'
  | 'refused'
  | 'notimp'
  | 'formerr'
  | 'timeout'
  | 'port-unreachable';

export type QueryType = 'A' | 'AAAA';

/** The name is lower case, with no final dot. */
export type Query = { name: string; type: QueryType; server: string };

export type Reply = { outcome: Outcome; ms: number; addresses?: string[] };

/** What a server would reply. It is called once for each query sent, retries included. */
export type Oracle = (query: Query) => Reply;

/** One query on the wire. `ms` is how long its reply took, or how long the resolver waited in vain. */
export type Step = Query & { outcome: Outcome; startMs: number; ms: number };

export type Exchange = Step & { endMs: number; addresses: string[] };

export type Result = 'found' | 'not-found' | 'try-again';

export interface Ending {
  result: Result;
  addresses: string[];
  /** The candidate that answered. */
  foundAs?: string;
}

/** One lookup in progress: the model's clock, and all that it has sent. */
export interface Walk {
  oracle: Oracle;
  nowMs: number;
  steps: Step[];
}

export const QUERY_TYPES: readonly QueryType[] = ['A', 'AAAA'];

/**
 * Go caps neither attempts nor the search list, so the models must. The largest file that a kubelet
 * writes stays under this with glibc's most attempts: 33 candidates, 3 servers, 5 rounds, 2 types.
 */
export const MAX_QUERIES = 1000;

export function isSpent(walk: Walk): boolean {
  return walk.steps.length >= MAX_QUERIES;
}

/** Sends one query and leaves the clock alone, since only the caller knows what else is in flight. */
export function send(walk: Walk, query: Query, startMs: number, waitMs: number): Exchange {
  const reply = walk.oracle(query);
  const inTime = reply.outcome !== 'timeout' && reply.ms <= waitMs;
  const outcome = inTime ? reply.outcome : 'timeout';
  const step: Step = { ...query, outcome, startMs, ms: inTime ? Math.max(reply.ms, 0) : waitMs };
  walk.steps.push(step);
  return { ...step, endMs: startMs + step.ms, addresses: outcome === 'addresses' ? (reply.addresses ?? []) : [] };
}

/** The ending where any of a candidate's replies holds addresses. */
export function foundIn(exchanges: Exchange[]): Ending | undefined {
  const hit = exchanges.find(({ outcome }) => outcome === 'addresses');
  if (!hit) return undefined;
  const addresses = new Set(exchanges.flatMap((exchange) => exchange.addresses));
  return { result: 'found', addresses: [...addresses], foundAs: hit.name };
}

export function failed(result: Exclude<Result, 'found'>): Ending {
  return { result, addresses: [] };
}

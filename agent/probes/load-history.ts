// Turns a replica's running totals into what it did lately. The agent does this, so that one run is enough for a sweep.
import { create } from '@bufbuild/protobuf';
import { type Load, LoadSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';

const MAX_REPLICAS = 64;
// A shorter span would show single clients' bursts, and a longer one would show the past.
const SHORTEST_SPAN_MS = 3000;
const LONGEST_SPAN_MS = 180_000;
// This bounds the totals that are kept for a replica, however often it is read.
const KEPT_APART_MS = 500;

// Before version 1.7, most names had the word "count" in them. Later, some moved from "forward" to "proxy".
const COUNTERS = {
  queries: /^coredns_dns_request(?:s|_count)_total\b.* (\S+)$/gm,
  servfail: /^coredns_dns_response(?:s|_rcode_count)_total\{.{0,400}rcode="SERVFAIL".* (\S+)$/gm,
  refused: /^coredns_dns_response(?:s|_rcode_count)_total\{.{0,400}rcode="REFUSED".* (\S+)$/gm,
  rejected: /^coredns_forward_max_concurrent_reject(?:s|_count)_total\b.* (\S+)$/gm,
  upstreamReplies: /^coredns_(?:forward|proxy)_request_duration_seconds_count\b.* (\S+)$/gm,
  upstreamSeconds: /^coredns_(?:forward|proxy)_request_duration_seconds_sum\b.* (\S+)$/gm,
  failedHealthChecks: /^coredns_(?:forward|proxy)_healthcheck_failure(?:s|_count)_total\b.* (\S+)$/gm,
};
type Counter = keyof typeof COUNTERS;
const NAMES = Object.keys(COUNTERS) as Counter[];

/** Each is summed over its labels. CoreDNS leaves a counter out until it has counted something. */
export type Totals = Partial<Record<Counter, number>>;

/** `lines` are whole lines of a metrics page. */
export function addToTotals(totals: Totals, lines: string): void {
  for (const name of NAMES)
    for (const [, value] of lines.matchAll(COUNTERS[name])) totals[name] = (totals[name] ?? 0) + (Number(value) || 0);
}

/** Takes the totals of the replica at an address. It gives nothing until it has earlier ones to compare them with. */
export type LoadHistory = (address: string, totals: Totals, atMs: number) => Load | undefined;

export function createLoadHistory(): LoadHistory {
  const seen = new Map<string, { totals: Totals; atMs: number }[]>();
  return (address, totals, atMs) => {
    const rise = (name: Counter, from: Totals): number => (totals[name] ?? 0) - (from[name] ?? 0);
    const all = seen.get(address) ?? [];
    // A total that has fallen belongs to a new process.
    const hasRestarted = all.some((each) => NAMES.some((name) => rise(name, each.totals) < 0));
    const usable = hasRestarted ? [] : all.filter((each) => atMs - each.atMs <= LONGEST_SPAN_MS);
    const start = usable.findLast((each) => atMs - each.atMs >= SHORTEST_SPAN_MS);
    const kept = usable.filter((each) => each.atMs >= (start?.atMs ?? 0));
    if (kept.every((each) => atMs - each.atMs >= KEPT_APART_MS)) kept.push({ totals, atMs });
    seen.delete(address);
    seen.set(address, kept);
    const [oldest = ''] = seen.keys();
    if (seen.size > MAX_REPLICAS) seen.delete(oldest);
    if (!start) return undefined;
    const rises = Object.fromEntries(NAMES.map((name) => [name, rise(name, start.totals)]));
    return create(LoadSchema, { ...rises, spanMs: Math.round(atMs - start.atMs) });
  };
}

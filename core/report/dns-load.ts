// Each DNS replica's load, from its own metrics, or the reason why that is not known.
import { plain } from '../basics/text.ts';
import type { Series } from '../evidence/series.ts';
import type { Assessment } from '../loop/monitor.ts';
import type { Load } from '../probes/outcome.ts';
import type { DnsServer } from '../probes/probe.ts';
import { metricsPort } from '../topology/corefile-routes.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';

export const MAX_LOAD_ROWS = 50;
const FRESH_FOR_ROUNDS = 6;

/** It has either the rates or `notChecked`. */
export interface ReplicaLoad {
  name: string;
  address: string;
  node?: string;
  queriesPerSecond?: number;
  /** SERVFAIL and REFUSED, with the queries that max_concurrent rejected. */
  errorsPerSecond?: number;
  /** Of all replicas' queries. It is left out while the load of any replica is unknown. */
  share?: number;
  notChecked?: string;
}

const rounded = (value: number): number => Math.round(value * 100) / 100;

function ratesOf({ queries, servfail, refused, rejected, spanMs }: Load) {
  // Newer releases count a rejected query as REFUSED too, and older ones as no error at all.
  const errors = servfail + Math.max(refused, rejected);
  return { queriesPerSecond: rounded((1000 * queries) / spanMs), errorsPerSecond: rounded((1000 * errors) / spanMs) };
}

function whyUnread({ snapshot }: Assessment, replica: DnsServer, series: Series | undefined): string {
  const syntax = syntaxOf(snapshot.inventory, replica);
  if (snapshot.inventory.noHostAgents) return 'no host agents are installed to read its metrics';
  if (!syntax) return 'its Corefile cannot be read, so its metrics port is unknown';
  if (!metricsPort(syntax)) return 'its Corefile offers no metrics outside the pod';
  const last = series?.samples.at(-1);
  if (!series) return 'no host agent on its node can read its metrics';
  if (last && !last.more) return 'its metrics port gave no metrics';
  return 'its host agent has not measured it lately, or is too old to';
}

/** The busiest come first. */
export function replicaLoads(assessment: Assessment): ReplicaLoad[] {
  const { snapshot, topology } = assessment;
  const metered = new Map(
    snapshot.index.planned('reload').map((each) => [each.probe.kind === 'reload' && each.probe.replica.address, each]),
  );
  const freshFrom = snapshot.now - FRESH_FOR_ROUNDS * snapshot.settings.roundMs;
  const rows = topology.dns.replicas.map((replica): ReplicaLoad => {
    const { pod, address, node } = replica;
    const series = metered.get(address);
    const load = series?.samples.findLast(({ at, more }) => more?.load && at > freshFrom)?.more?.load;
    const known = load ? ratesOf(load) : { notChecked: whyUnread(assessment, replica, series) };
    return { name: plain(pod ?? address), address, node: node && plain(node), ...known };
  });
  const total = rows.reduce((sum, { queriesPerSecond = Number.NaN }) => sum + queriesPerSecond, 0);
  return rows
    .map((row) => (total > 0 ? { ...row, share: rounded((row.queriesPerSecond ?? 0) / total) } : row))
    .sort((a, b) => (b.queriesPerSecond ?? -1) - (a.queriesPerSecond ?? -1));
}

// What the replicas' own metrics say of their load, and whether they turn queries away under it.
import { canRun } from '../../evidence/runnable.ts';
import type { Series } from '../../evidence/series.ts';
import { burstOf, type DnsServer, dnsProbe, isNoReply, isUnresolved, leavesCluster } from '../../kinds/index.ts';
import type { Load } from '../../probes/outcome.ts';
import type { ReloadProbe } from '../../probes/probe.ts';
import { concurrencyLimit } from '../../topology/corefile-routes.ts';
import { syntaxOf } from '../../topology/corefile-syntax.ts';
import { memberAt } from '../../topology/topology.ts';
import { isDead, loss, rateOf } from '../base/loss.ts';
import { isGood, type Reading } from '../base/reading.ts';
import { ask, LEDGER, msSince, peek, planned, roundsSince, type Scene, type SeriesOf } from '../base/scene.ts';

const COUNTED_FOR_ROUNDS = 6;
// Load often comes in waves, so a finding outlasts a short lull.
const HOLDS_FOR_ROUNDS = 2;
const SUSPECT_FOR_ROUNDS = 3;
// Writing its metrics costs a replica more than a hundred queries do.
const READ_AGAIN_MS = 1000;
// Both ends of a span are dated with some error.
const SPAN_SLACK_MS = 300;
const LEAST_REJECTED = 5;
const LEAST_REJECTED_SHARE = 0.002;
/** Below this many queries a second, load is not taken as the reason for a loss. */
const BUSY_PER_SECOND = 300;
const REPLICAS_MEASURED = 4;

type Metered = SeriesOf<ReloadProbe>;
type Span = Load & { at: number };

export interface Overload extends Reading {
  replica: DnsServer;
  how: 'rejects' | 'drops';
  /** Of its queries. */
  share: number;
  load?: Load;
}

export const perSecond = (count: number, { spanMs }: Load): number => (1000 * count) / spanMs;

function spansOf(scene: Scene, { samples }: Series): Span[] {
  return samples.flatMap(({ at, more }) =>
    more?.load && roundsSince(scene, at) < COUNTED_FOR_ROUNDS ? { ...more.load, at } : [],
  );
}

const rejects = ({ rejected, queries }: Load): boolean =>
  rejected >= Math.max(LEAST_REJECTED, queries * LEAST_REJECTED_SHARE);

/** Queries that wait for a dead upstream fill max_concurrent at any load. */
const lacksUpstream = (load: Load): boolean =>
  load.failedHealthChecks > 1 || (load.rejected > 0 && load.upstreamReplies === 0);

function readAgain(scene: Scene, { probe, samples }: Metered): void {
  if (msSince(scene, samples.at(-1)?.at ?? 0) >= READ_AGAIN_MS) ask(scene, probe);
}

/** The planned lookups and follow-ups that have failed lately, straight at this replica or through the Service. */
function failingAt(scene: Scene, { address }: DnsServer) {
  return [...scene[LEDGER].index.troubled].flatMap(({ probe, samples, lastFailedAt = 0 }) => {
    if (probe.kind !== 'dns' || probe.network !== 'pod' || roundsSince(scene, lastFailedAt) > SUSPECT_FOR_ROUNDS)
      return [];
    const failed = samples.filter(({ fault }) => fault);
    return probe.server.role !== 'replica' || probe.server.address === address ? { probe, failed } : [];
  });
}

/** Our own lookups fail seconds before the next regular reading. Until that is in, the upstream must not be blamed. */
function mayHaveBegunRejecting(scene: Scene, series: Metered, last: Span): boolean {
  const { replica } = series.probe;
  const syntax = syntaxOf(scene.inventory, replica);
  if (!syntax || !concurrencyLimit(syntax) || series.samples.at(-1)?.at !== last.at) return false;
  const begins = failingAt(scene, replica)
    .filter(({ probe }) => leavesCluster(probe))
    .flatMap(({ failed }) => failed.find(({ fault }) => isUnresolved(fault) && !isNoReply(fault))?.at ?? []);
  return begins.length > 0 && begins.every((at) => at > last.at - READ_AGAIN_MS);
}

function rejecting(scene: Scene, series: Metered, spans: Span[], last: Span): Overload | undefined {
  if (spans.some(lacksUpstream)) return undefined;
  const all = spans.filter(rejects);
  const load = all.at(-1);
  const age = roundsSince(scene, load?.at ?? 0);
  // One span may hold a single spike, or the moment at which an upstream died.
  const isProven = load && age < HOLDS_FOR_ROUNDS && all.some(({ at }) => at <= load.at - load.spanMs + SPAN_SLACK_MS);
  if (!isProven && age >= 1 && !mayHaveBegunRejecting(scene, series, last)) return undefined;
  readAgain(scene, series);
  const { rejected, queries, spanMs } = load ?? last;
  return {
    state: isProven ? 'bad' : 'unknown',
    replica: series.probe.replica,
    how: 'rejects',
    share: Math.min(1, rejected / (queries || 1)),
    load,
    line: () => `it rejected ${rejected} of ${queries} queries in ${Math.round(spanMs / 1000)} s`,
  };
}

/** No metric counts a dropped query. A pod on the replica's own node measures it, with no network in between. */
function dropping(scene: Scene, series: Metered, load: Span): Overload | undefined {
  const { replica } = series.probe;
  const { question } = scene.topology.dns;
  const beside = memberAt(scene.topology, replica.node, 'pod');
  if (perSecond(load.queries, load) < BUSY_PER_SECOND || !question || !beside) return undefined;
  const probe = dnsProbe(beside, replica, question);
  const burst = burstOf(probe);
  const isRecentLoss = ({ at, more }: Series['samples'][number]): boolean =>
    !!more?.burst?.lost && roundsSince(scene, at) < SUSPECT_FOR_ROUNDS;
  const isSuspect =
    (burst && peek(scene, burst)?.samples.some(isRecentLoss)) ||
    failingAt(scene, replica).some(({ failed }) => isNoReply(failed.at(-1)?.fault));
  if (!isSuspect) return undefined;
  const lost = loss(scene, probe);
  // A replica that serves others and never us is behind a filter.
  if (isGood(lost) || isDead(lost) || lost.state === 'untestable') return undefined;
  const line = (): string => `queries from a pod on its own node: ${lost.line()}`;
  return { state: lost.state, replica, how: 'drops', share: rateOf(lost), load, line };
}

/** The replicas that are proven to be overloaded, or are being measured. */
export function overloads(scene: Scene): Overload[] {
  const found: Overload[] = [];
  for (const series of planned(scene, 'reload')) {
    const spans = spansOf(scene, series);
    const last = spans.at(-1);
    if (!last || !canRun(series.probe, scene.topology)) continue;
    const mayMeasure = found.filter(({ how }) => how === 'drops').length < REPLICAS_MEASURED;
    const overload = rejecting(scene, series, spans, last) ?? (mayMeasure ? dropping(scene, series, last) : undefined);
    if (overload && (overload.state === 'bad' || !scene[LEDGER].isPast)) found.push(overload);
  }
  return found;
}

/** The addresses of the replicas whose own limit, and not the upstream, has lately made lookups fail. */
export function replicasAtTheirLimit(scene: Scene): Set<string> {
  const limited = planned(scene, 'reload').filter((series) => spansOf(scene, series).some(rejects));
  return new Set(limited.map(({ probe }) => probe.replica.address));
}

/** Whether an earlier finding blames the node. */
export const isBlamed = (scene: Scene, node = ''): boolean => scene[LEDGER].blamed.has(node);

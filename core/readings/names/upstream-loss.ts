// Measures how many uncached queries a replica loses on the way to its upstream.
// Bursts would be too hard on a rate limit, so this uses single queries, which draw on the upstream's budget.
import { addTo, greatest } from '../../basics/collections.ts';
import { canRun } from '../../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM, type Sample, type Series } from '../../evidence/series.ts';
import { type DnsProbe, dnsProbe, isUnresolved } from '../../kinds/index.ts';
import { type Loss, percent } from '../base/loss.ts';
import type { State } from '../base/reading.ts';
import { ask, LEDGER, peek, planned, roundsSince, type Scene, type SeriesOf } from '../base/scene.ts';
import { replicasAtTheirLimit } from './load.ts';

// CoreDNS sends a query again after 2 s, so a reply that took about so long was lost once.
const RETRIED_MS = 1900;
const SLOTS = 12;
const REPLICAS_MEASURED = 4;
const COUNTED_FOR_ROUNDS = 8;
// An outage loses its queries in one stretch. Loss comes in several, with quick replies between them.
const LEAST_STRETCHES = 4;
const LEAST_SHARE = 0.05;
/** So many quick replies in a row show that loss has ended. At 10% loss, fewer than one stretch in 100 is so long. */
const CLEAN_RUNS = 48;
/** A large cluster loses a lone query about once a minute. Any further loss brings back the full count. */
const CLEAN_RUNS_AFTER_ONE = 24;
const RUNS_TO_DECIDE = 120;
/** A sweep has no past to go by, so it asks each slot of two replicas this often. */
const SCREENING_RUNS = 2;
const REPLICAS_SCREENED = 2;

export type UpstreamLoss = Loss & {
  /** The planned queries for outside names at this replica. */
  paths: DnsProbe[];
};

const wasLost = ({ fault, rttMs }: Sample): boolean => isUnresolved(fault) || rttMs >= RETRIED_MS;

/** Loss that a clean stretch has ended is over, and must not make the next lost query look like more of it. */
function sinceLossEnded(runs: Sample[]): Sample[] {
  let [from, clean] = [0, 0];
  for (const [index, run] of runs.entries()) {
    clean = wasLost(run) ? 0 : clean + 1;
    if (clean === CLEAN_RUNS) from = index + 1 - clean;
  }
  return runs.slice(from);
}

function judgeRuns(runs: Sample[], suspectedAt: number, isLone: boolean): State {
  const lost = runs.filter(wasLost).length;
  const stretches = runs.filter((run, index) => wasLost(run) && !runs.slice(index + 1, index + 2).some(wasLost)).length;
  const cleanRuns = runs.filter(({ at }) => at > suspectedAt).length;
  if (cleanRuns >= (isLone ? CLEAN_RUNS_AFTER_ONE : CLEAN_RUNS)) return 'good';
  // Where the latest were all lost, it has become an outage.
  const isOutage = runs.slice(-2 * SLOTS).every(wasLost);
  if (stretches >= LEAST_STRETCHES && lost >= runs.length * LEAST_SHARE && !isOutage) return 'bad';
  return runs.length >= RUNS_TO_DECIDE ? 'good' : 'unknown';
}

function lastLossAt(scene: Scene, all: Series[]): number {
  const lostAt = greatest(all.map(({ samples }) => samples.findLast(wasLost)?.at ?? Number.NEGATIVE_INFINITY));
  return roundsSince(scene, lostAt) < COUNTED_FOR_ROUNDS ? lostAt : Number.NEGATIVE_INFINITY;
}

/** Around an outage, measuring would use up the budget that is needed to name it and to clear it. */
function looksLikeOutage(direct: Series[]): boolean {
  const passedAt = greatest(direct.map(({ lastOkAt = 0 }) => lastOkAt));
  const wasDown = ({ samples }: Series): boolean =>
    samples.some(
      (_, at) =>
        samples.slice(at, at + FAILURES_TO_CONFIRM).filter(({ fault }) => fault).length === FAILURES_TO_CONFIRM,
    );
  return direct.some((series) => (series.failingSince ?? 0) > passedAt || wasDown(series));
}

function slotsOf(probe: DnsProbe): DnsProbe[] {
  const { name, type } = probe;
  return Array.from({ length: SLOTS }, (_, slot) =>
    dnsProbe(probe, probe.server, { purpose: 'outside-loss', name, type, slot }),
  );
}

function measure(scene: Scene, direct: SeriesOf<DnsProbe>[], hintedAt: number, screens: boolean): UpstreamLoss[] {
  const [nearest] = direct;
  const slots = nearest ? slotsOf(nearest.probe) : [];
  const sampled = slots.flatMap((probe) => peek(scene, probe) ?? []);
  const suspectedAt = Math.max(hintedAt, lastLossAt(scene, [...direct, ...sampled]));
  const recent = sampled.flatMap(({ samples }) =>
    samples.filter(({ at }) => roundsSince(scene, at) < COUNTED_FOR_ROUNDS),
  );
  const runs = sinceLossEnded(recent.sort((a, b) => a.at - b.at));
  const unscreened = slots.filter((probe) => screens && (peek(scene, probe)?.samples.length ?? 0) < SCREENING_RUNS);
  const isSuspect = Number.isFinite(suspectedAt);
  const lost = [...direct, ...sampled].flatMap(({ samples }) => samples.filter(wasLost));
  const isLone = lost.length === 1 && !Number.isFinite(hintedAt) && !scene[LEDGER].sweep;
  const state = isSuspect ? judgeRuns(runs, suspectedAt, isLone) : unscreened.length > 0 ? 'unknown' : 'good';
  if (state === 'good') return [];
  for (const probe of isSuspect ? slots : unscreened) ask(scene, probe);
  const count = { runs: runs.length, lost: runs.filter(wasLost).length };
  const failed = runs.filter(({ fault }) => isUnresolved(fault)).length;
  const line = (): string =>
    `${count.lost} of ${count.runs} lost or retried (${percent(count)}), of which ${failed} got no usable answer`;
  return [{ state, ...count, line, paths: direct.map(({ probe }) => probe) }];
}

/** The replicas whose loss is proven or being measured. Those that fail outright, or on a blamed node, are left out. */
export function upstreamLosses(scene: Scene): UpstreamLoss[] {
  const { sweep, index, blamed } = scene[LEDGER];
  const byReplica = new Map<string, SeriesOf<DnsProbe>[]>();
  const viaService: Series[] = [];
  const isFew = scene.topology.dns.replicas.length <= REPLICAS_MEASURED;
  for (const series of planned(scene, 'dns outside')) {
    const { server } = series.probe;
    if (server.role === 'replica') addTo(byReplica, server.address, series);
    else if (isFew && (index.sluggish.has(series) || index.troubled.has(series))) viaService.push(series);
  }
  // A query through the Service may have gone to any replica. One that failed may never have got there.
  const retried = viaService.map((each) => ({ ...each, samples: each.samples.filter(({ fault }) => !fault) }));
  const hintedAt = lastLossAt(scene, retried);

  const answers = ({ probe, lastOkAt, failures }: SeriesOf<DnsProbe>): boolean =>
    lastOkAt !== undefined && failures < FAILURES_TO_CONFIRM && canRun(probe, scene.topology);
  const isBeside = ({ probe }: SeriesOf<DnsProbe>): number => +(probe.node === probe.server.node);
  const isMeasured = (probe: DnsProbe): boolean => slotsOf(probe).some((slot) => peek(scene, slot));
  const hasFollowUps = [...index.followUps].some(
    ({ probe }) => probe.kind === 'dns' && probe.purpose === 'outside-loss',
  );
  const losses: UpstreamLoss[] = [];
  for (const address of replicasAtTheirLimit(scene)) byReplica.delete(address);
  const candidates = [...byReplica.values()]
    .filter((direct) => direct.some(answers) && !blamed.has(direct[0]?.probe.server.node ?? ''))
    .map((direct) => direct.toSorted((a, b) => isBeside(b) - isBeside(a)))
    .map((direct) => ({ direct, isUnderWay: hasFollowUps && !!direct[0] && isMeasured(direct[0].probe) }))
    .sort((a, b) => +b.isUnderWay - +a.isUnderWay);
  for (const [place, { direct, isUnderWay }] of candidates.entries()) {
    const screens = sweep && place < REPLICAS_SCREENED;
    const isQuiet = !isUnderWay && !screens && !Number.isFinite(Math.max(hintedAt, lastLossAt(scene, direct)));
    if (isQuiet || (!isUnderWay && looksLikeOutage(direct))) continue;
    const usable = direct.filter(({ probe }) => canRun(probe, scene.topology));
    if (losses.length < REPLICAS_MEASURED) losses.push(...measure(scene, usable, hintedAt, screens));
  }
  return losses;
}

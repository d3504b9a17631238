// Finds the paths between pods that lose a share of their packets, and the nodes that those paths point at.
import { distinct, greatest, groupBy } from '../../basics/collections.ts';
import type { Origin } from '../../cluster/origin.ts';
import type { Sample } from '../../evidence/series.ts';
import { type EchoProbe, isNoReply, isWatchedForLoss, NOTABLE_LOSS } from '../../kinds/index.ts';
import { memberAt } from '../../topology/topology.ts';
import { isDead, isLossy, type Loss, loss, lossOver, rateOf } from '../base/loss.ts';
import { isGood, isUnknown, type Reading } from '../base/reading.ts';
import { type Failure, LAST, LEDGER, podEchoes, type Scene, SERIES, touchesBlamed } from '../base/scene.ts';
import { type Blame, cover } from './blame.ts';
import { podEcho } from './peers.ts';
import { farEnds, lostAt } from './travel.ts';

const SUSPECTS_EXAMINED = 16;
const SUSPECTS_AT_ONE_NODE = 6;
const SUSPECTS_TRIED = 64;
const NODES_SURVEYED = 4;
const FAR_ENDS = 3;
// One burst in sixteen looks clean on a path that loses 6%. Where queries are lost, one clean burst is too little.
const RUNS_AGAINST_LOST_QUERIES = 300;
// A path counts as clean only after enough echoes to show loss, if it had any: at 5% loss elsewhere, that is 200.
const LOSSES_EXPECTED = 10;
// A path that has failed so often in a row is not merely lossy.
const DEAD_AFTER_FAILURES = 8;
const DEAD_PATHS_OF_AN_OUTAGE = 3;
// From this share on, lost packets could pass for another cause, which must wait.
const MISLEADING_LOSS = 0.1;
// If the measured loss would give a run of failures less often than this, that run has a cause of its own.
const IMPLAUSIBLE = 1e-5;

type Path = Loss & { probe: EchoProbe };

export interface LossyPaths extends Reading, Blame {
  hit: Path[];
  spared: Path[];
  /** The failures that this loss accounts for, or may yet. */
  explained: Failure[];
  /** The failures whose own path is still being measured. */
  unmeasured: Failure[];
}

/** A packet was lost between `from` and one of these nodes. It takes `leastRuns` clean echoes to clear the path. */
interface Lead {
  from: Origin;
  ends: string[];
  leastRuns?: number;
}

const isSuspect = (path: Path): boolean =>
  isLossy(path) || (isUnknown(path) && rateOf(path) > NOTABLE_LOSS && path.lost < path.runs);
const lostSome = ({ fault, more }: Sample): boolean => !!fault && !!more?.burst && more.burst.lost < more.burst.runs;
const endsOf = ({ probe }: { probe: EchoProbe }): [string, string] => [probe.node, probe.peer];

/** The paths whose latest bursts lost some packets come first, then failed echoes, and last the paths of lost queries. */
function leadsOf(scene: Scene, failures: Failure[]): Lead[] {
  const known = [...scene[LEDGER].index.followUps].flatMap(({ probe, samples }) =>
    probe.kind === 'echo' &&
    isWatchedForLoss(probe) &&
    samples.slice(-2).some(lostSome) &&
    memberAt(scene.topology, probe.peer, 'pod')?.echo?.address === probe.address
      ? { from: probe, ends: [probe.peer] }
      : [],
  );
  const losesQueries = ({ probe, [LAST]: last }: Failure): boolean =>
    probe.kind === 'dns' && probe.server.role === 'replica' && lostSome(last);
  const rank = (failure: Failure): number =>
    failure.probe.kind === 'echo' ? 1 + +!!failure[LAST].more?.burst : 2 * +losesQueries(failure);
  const leadOf = (failure: Failure): Lead => ({
    from: failure.probe,
    ends: farEnds(scene, failure),
    leastRuns: losesQueries(failure) ? RUNS_AGAINST_LOST_QUERIES : 0,
  });
  const byRank = [...groupBy(failures, rank)].sort(([a], [b]) => b - a);
  return [...known, ...byRank.flatMap(([, some]) => some.map(leadOf))];
}

function examine(scene: Scene, leads: Lead[]): Map<string, Path> {
  const paths = new Map<string, Path>();
  const openAt = new Map<string, number>();
  const hasEnough = (node: string): boolean => (openAt.get(node) ?? 0) >= SUSPECTS_AT_ONE_NODE;
  let open = 0;
  // Every node loses queries to a lossy replica. If each were measured in turn, no path would get enough bursts.
  for (const { from, ends, leastRuns } of leads) {
    if (hasEnough(from.node) || ends.some(hasEnough)) continue;
    for (const end of ends.slice(0, FAR_ENDS)) {
      const probe = end === from.node ? undefined : podEcho(scene, from, end);
      // TCP sends again what is lost, so it cannot measure loss.
      if (probe?.transport !== 'udp' || paths.has(probe.id) || touchesBlamed(scene, probe)) continue;
      const path = { ...loss(scene, probe, leastRuns), probe };
      paths.set(probe.id, path);
      if (!isGood(path)) {
        open++;
        for (const node of endsOf(path)) openAt.set(node, (openAt.get(node) ?? 0) + 1);
      }
      if (open >= SUSPECTS_EXAMINED || paths.size >= SUSPECTS_TRIED) return paths;
    }
  }
  return paths;
}

/** Adds every path of the nodes that most suspect paths touch, which tells the node at fault from its peers. */
function survey(scene: Scene, paths: Map<string, Path>): Path[] {
  const ranked = [...groupBy([...paths.values()].filter(isSuspect).flatMap(endsOf), (node) => node)].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1),
  );
  const nodes = new Set(ranked.slice(0, NODES_SURVEYED).map(([node]) => node));
  const isNear = ({ node, peer }: EchoProbe): boolean => nodes.has(node) || nodes.has(peer);
  const around = podEchoes(scene)
    .filter(
      ({ probe }) => probe.transport === 'udp' && isNear(probe) && !paths.has(probe.id) && !touchesBlamed(scene, probe),
    )
    .map(({ probe }) => ({ ...loss(scene, probe), probe }));
  const examined = [...paths.values()].filter(({ runs, probe }) => runs > 0 || isNear(probe));
  return [...examined, ...around].filter((path) => !isDead(path) && path.state !== 'untestable');
}

/** A short burst often looks clean on a lossy path. This asks for more where the blame rests on such a burst. */
function maySpareByChance(scene: Scene, spared: Path[], { nodes, tied }: Blame, rate: number): boolean {
  const leastRuns = Math.min(RUNS_AGAINST_LOST_QUERIES, LOSSES_EXPECTED / rate);
  const isThin = ({ runs }: Path): boolean => runs < leastRuns;
  const breaksTie = (path: Path): boolean => endsOf(path).some((node) => nodes.includes(node));
  const thin = tied ? spared.filter(breaksTie).filter(isThin) : spared.every(isThin) ? spared : [];
  for (const { probe } of thin.slice(0, SUSPECTS_AT_ONE_NODE)) loss(scene, probe, leastRuns);
  return thin.length > 0;
}

function explainedBy(scene: Scene, nodes: string[], rate: number): Failure[] {
  // Some probes need two exchanges to pass.
  const runFails = 1 - (1 - rate) ** 2;
  return lostAt(scene, nodes).filter(
    (failure) => failure.probe.kind === 'report' || runFails ** failure[SERIES].failures >= IMPLAUSIBLE,
  );
}

export function lossyPaths(scene: Scene): LossyPaths {
  const lost = scene.failures.filter(
    ({ probe, fault, [SERIES]: { failures } }) =>
      probe.network === 'pod' && isWatchedForLoss(probe) && isNoReply(fault) && failures < DEAD_AFTER_FAILURES,
  );
  const examined = examine(scene, lost.length > 0 ? leadsOf(scene, lost) : []);
  // Where several paths are dead, the next one is probably dead too, and the cause of that must not wait.
  const dead = new Set([...examined.values()].filter(isDead).map((path) => endsOf(path).join()));
  const isOutage = dead.size >= DEAD_PATHS_OF_AN_OUTAGE;
  const isDeadInReverse = ({ probe }: Failure): boolean =>
    probe.kind === 'echo' && dead.has([probe.peer, probe.node].join());
  // A short episode may end before a burst has run. Then only a sign of partial loss holds up the other causes.
  const mayBeLoss = !isOutage && (!scene[LEDGER].isPast || [...examined.values()].some(isSuspect));
  const unmeasured = lost.filter(
    (each) => mayBeLoss && examined.get(each.probe.id)?.state === 'unknown' && !isDeadInReverse(each),
  );
  const paths = [...examined.values()].some(isSuspect) ? survey(scene, examined) : [];
  const worst = greatest(paths.filter(isSuspect).map(rateOf));
  // A path that loses about as much as the worst counts with it, though it is not proven by itself.
  const hit = paths.filter((path) => isLossy(path) || (isSuspect(path) && path.lost > 2 && rateOf(path) >= worst / 3));
  const spared = paths.filter((path) => !hit.includes(path));
  const total = lossOver(hit);
  const ends = distinct(hit.flatMap(endsOf));
  const covered = cover(hit.map(endsOf));
  const reading = { ...covered, line: total.line, hit, spared, unmeasured };
  if (!paths.some(isSuspect)) return { ...reading, state: 'good', explained: [] };
  if (!hit.some(isLossy) || paths.some(({ runs }) => runs === 0))
    return { ...reading, state: 'unknown', explained: worst >= MISLEADING_LOSS ? explainedBy(scene, ends, worst) : [] };
  if (maySpareByChance(scene, spared, covered, rateOf(total)))
    return { ...reading, state: 'unknown', explained: explainedBy(scene, ends, worst) };
  const nodes = (spared.length === 0 && covered.nodes.length > 1 ? ends : covered.nodes).toSorted();
  return { ...reading, state: 'bad', nodes, explained: explainedBy(scene, nodes, worst) };
}

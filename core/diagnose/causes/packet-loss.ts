import { distinct, greatest, groupBy } from '../../basics/collections.ts';
import type { Origin } from '../../cluster/origin.ts';
import type { Sample } from '../../evidence/series.ts';
import { echoProbe } from '../../kinds/echo.ts';
import { isWatchedForLoss } from '../../kinds/traits.ts';
import { NOTABLE_LOSS } from '../../probes/burst.ts';
import { isNoReply } from '../../probes/fault.ts';
import type { EchoProbe } from '../../probes/probe.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Blame, cover } from '../blame.ts';
import { awaited, type Cause, pending, present } from '../cause.ts';
import { describeNodes, hostProbes, podEchoes } from '../cut.ts';
import { describeLoss, type Loss, measure, percent, rateOf, total } from '../loss.ts';
import { farEnds, lostAt } from '../travel.ts';
import type { Failure, View } from '../view.ts';

const SUSPECTS_EXAMINED = 16;
const SUSPECTS_AT_ONE_NODE = 6;
const SUSPECTS_TRIED = 64;
const NODES_SURVEYED = 4;
const FAR_ENDS = 3;
// One burst in sixteen looks clean on a path that loses 6%, and that alone must not clear it where queries are lost.
const RUNS_AGAINST_LOST_QUERIES = 300;
// A path is spared once it has run so often that the others' rate would have lost this many.
const LOSSES_EXPECTED = 10;
// A path that has failed so often in a row is not merely lossy.
const DEAD_AFTER_FAILURES = 8;
const DEAD_PATHS_OF_AN_OUTAGE = 3;
// From this share on, lost packets could pass for another cause, which must wait.
const MISLEADING_LOSS = 0.1;
// A run of failures that loss gives less often than this has a cause of its own.
const IMPLAUSIBLE = 1e-5;

interface Path {
  probe: EchoProbe;
  loss: Loss;
}

/** A packet was lost between `from` and one of these nodes. */
interface Route {
  from: Origin;
  ends: string[];
  /** How many clean echoes clear the path. */
  leastRuns?: number;
}

const isSuspect = ({ loss }: Path): boolean =>
  loss.state === 'lossy' || (loss.state === 'unknown' && rateOf(loss) > NOTABLE_LOSS && loss.lost < loss.runs);

/** A full connection table loses packets too. */
const hasOtherCause = ({ blamed }: View, { node, peer }: EchoProbe): boolean => blamed.has(node) || blamed.has(peer);

const lostSome = ({ fault, more }: Sample): boolean => !!fault && !!more?.burst && more.burst.lost < more.burst.runs;

/** The paths whose latest bursts lost some packets, longest known first. */
function underSuspicion(view: View): Route[] {
  return view.followUps.flatMap(({ probe, samples }) =>
    probe.kind === 'echo' &&
    isWatchedForLoss(probe) &&
    samples.slice(-2).some(lostSome) &&
    memberAt(view.topology, probe.peer, 'pod')?.echo?.address === probe.address
      ? { from: probe, ends: [probe.peer] }
      : [],
  );
}

/** The paths on which something was lost: the surest first, and last those that a query may have taken. */
function examine(view: View, failures: Failure[]): Map<string, Path> {
  const losesQueries = ({ probe, last }: Failure): boolean =>
    probe.kind === 'dns' && probe.server.role === 'replica' && lostSome(last);
  const rank = (failure: Failure): number =>
    failure.probe.kind === 'echo' ? 1 + +!!failure.last.more?.burst : 2 * +losesQueries(failure);
  const routes = failures
    .toSorted((a, b) => rank(b) - rank(a))
    .map(
      (failure): Route => ({
        from: failure.probe,
        ends: farEnds(view, failure),
        leastRuns: losesQueries(failure) ? RUNS_AGAINST_LOST_QUERIES : 0,
      }),
    );
  const paths = new Map<string, Path>();
  const openAt = new Map<string, number>();
  const hasEnough = (node: string): boolean => (openAt.get(node) ?? 0) >= SUSPECTS_AT_ONE_NODE;
  let open = 0;
  // Every node loses queries to a lossy replica. Turning to each in its turn would prove no path lossy.
  for (const { from, ends, leastRuns } of [...underSuspicion(view), ...routes]) {
    if (hasEnough(from.node) || ends.some(hasEnough)) continue;
    for (const end of ends.slice(0, FAR_ENDS)) {
      const peer = memberAt(view.topology, end, 'pod')?.echo;
      const probe = peer && end !== from.node ? echoProbe(from, peer, 'udp') : undefined;
      if (!probe || paths.has(probe.id) || hasOtherCause(view, probe)) continue;
      const loss = measure(view, probe, leastRuns);
      paths.set(probe.id, { probe, loss });
      if (loss.state !== 'clean') {
        open++;
        for (const node of [from.node, end]) openAt.set(node, (openAt.get(node) ?? 0) + 1);
      }
      if (open >= SUSPECTS_EXAMINED || paths.size >= SUSPECTS_TRIED) return paths;
    }
  }
  return paths;
}

/** Adds every path of the nodes that most suspect paths touch, which tells the node at fault from its peers. */
function survey(view: View, paths: Map<string, Path>): Path[] {
  const ends = [...paths.values()].filter(isSuspect).flatMap(({ probe }) => [probe.node, probe.peer]);
  const ranked = [...groupBy(ends, (node) => node)].sort(
    ([a, ofA], [b, ofB]) => ofB.length - ofA.length || (a < b ? -1 : 1),
  );
  const nodes = new Set(ranked.slice(0, NODES_SURVEYED).map(([node]) => node));
  const around = podEchoes(view)
    .filter(({ probe }) => (nodes.has(probe.node) || nodes.has(probe.peer)) && !paths.has(probe.id))
    .filter(({ probe }) => !hasOtherCause(view, probe))
    .map(({ probe }) => ({ probe, loss: measure(view, probe) }));
  return [
    ...[...paths.values()].filter(
      (path) => path.loss.runs > 0 || nodes.has(path.probe.node) || nodes.has(path.probe.peer),
    ),
    ...around,
  ];
}

/** A short burst often looks clean on a lossy path. Asks for more where the blame rests on one. */
function maySpareByChance(view: View, spared: Path[], { nodes, tied }: Blame, rate: number): boolean {
  const leastRuns = Math.min(RUNS_AGAINST_LOST_QUERIES, LOSSES_EXPECTED / rate);
  const isThin = ({ loss }: Path): boolean => loss.runs < leastRuns;
  const breaksTie = ({ probe }: Path): boolean => nodes.includes(probe.node) || nodes.includes(probe.peer);
  const thin = tied ? spared.filter(breaksTie).filter(isThin) : spared.every(isThin) ? spared : [];
  for (const { probe } of thin.slice(0, SUSPECTS_AT_ONE_NODE)) measure(view, probe, leastRuns);
  return thin.length > 0;
}

function explainedBy(view: View, nodes: string[], rate: number): Failure[] {
  // Some probes need two exchanges to pass.
  const runFails = 1 - (1 - rate) ** 2;
  return lostAt(view, new Set(nodes)).filter(
    ({ probe, series }) => probe.kind === 'report' || runFails ** series.failures >= IMPLAUSIBLE,
  );
}

export const packetLoss: Cause = {
  code: 'packet-loss',
  holdRounds: 2,
  diagnose(view) {
    const lost = view.failures.filter(
      ({ probe, last, series }) =>
        probe.network === 'pod' &&
        isWatchedForLoss(probe) &&
        isNoReply(last.fault) &&
        series.failures < DEAD_AFTER_FAILURES,
    );
    if (lost.length === 0) return [];
    const examined = examine(view, lost);
    // Where several paths are dead, the next is no more likely to be lossy, and the cause of that must not wait.
    const isOutage =
      [...examined.values()].filter(({ loss }) => loss.state === 'dead').length >= DEAD_PATHS_OF_AN_OUTAGE;
    const unmeasured = pending(
      lost.filter(({ probe }) => !isOutage && examined.get(probe.id)?.loss.state === 'unknown'),
    );
    if (![...examined.values()].some(isSuspect)) return [unmeasured];

    const paths = survey(view, examined).filter(({ loss }) => loss.state !== 'dead' && loss.state !== 'untested');
    const worst = greatest(paths.filter(isSuspect).map(({ loss }) => rateOf(loss)));
    // A path that loses about as much as the worst counts with it, though it is not proven by itself.
    const isHit = (path: Path): boolean =>
      path.loss.state === 'lossy' || (isSuspect(path) && path.loss.lost > 2 && rateOf(path.loss) >= worst / 3);
    const hit = paths.filter(isHit);
    const spared = paths.filter((path) => !isHit(path));
    const ends = distinct(hit.flatMap(({ probe }) => [probe.node, probe.peer]));
    if (!hit.some(({ loss }) => loss.state === 'lossy') || paths.some(({ loss }) => loss.runs === 0))
      return [unmeasured, awaited(worst >= MISLEADING_LOSS ? explainedBy(view, ends, worst) : [])];

    const losses = hit.map(({ loss }) => loss);
    const covered = cover(hit.map(({ probe }) => [probe.node, probe.peer]));
    if (maySpareByChance(view, spared, covered, rateOf(total(losses))))
      return [unmeasured, awaited(explainedBy(view, ends, worst))];
    const everywhere = spared.length === 0 && covered.nodes.length > 1;
    const nodes = (everywhere ? ends : covered.nodes).sort();
    const where = describeNodes(view, nodes);
    const hosts = hit.slice(0, 2).map(({ probe }) => measure(view, hostProbes(view, probe).echoes[0]));
    const hostsKnown = hosts.every(({ state }) => state === 'clean' || state === 'lossy');
    const overlayOnly = hosts.every(({ state }) => state === 'clean');
    return [
      unmeasured,
      present(explainedBy(view, nodes, worst), {
        severity: 'warning',
        nodes,
        tied: covered.tied,
        summary: `About ${percent(total(losses))} of round trips between pods on ${where} and other nodes are lost, so lookups and connections stall at random.`,
        evidence: distinct([
          `small UDP packets, pod to pod, to and from ${where}: ${describeLoss(losses)}`,
          spared.length > 0
            ? `other paths: ${describeLoss(spared.map(({ loss }) => loss))}`
            : 'every path that was tried loses packets',
          hostsKnown ? `host to host, same pairs: ${describeLoss(hosts)}` : undefined,
          covered.note,
        ]),
        fix: overlayOnly
          ? `The hosts lose nothing, so look at the overlay on ${where}: drops on its device (ip -s link), and rate limits on its port.`
          : `Look for errors and drops on the interfaces of ${where} (ip -s link, ethtool -S), a saturated link or CPU, and the provider's packet limits.`,
      }),
    ];
  },
};

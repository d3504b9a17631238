import { distinct, least, median } from '../../basics/collections.ts';
import { duration, list } from '../../basics/words.ts';
import type { Statement } from '../../cluster/statement.ts';
import type { Series } from '../../evidence/series.ts';
import { echoProbe } from '../../kinds/echo.ts';
import type { DnsProbe, EchoProbe } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { memberAt } from '../../topology/topology.ts';
import { upstreamsOf } from '../../topology/upstreams.ts';
import { type Blame, cover, type Pair } from '../blame.ts';
import { awaited, type Cause, present, type Verdict } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { type Paces, sortByPace, typicalMs } from '../latency.ts';
import { canRun, plannedDns, type SeriesOf, type View } from '../view.ts';

// Slow is over the second figure, or over the first where the best path is ten times faster.
const CLUSTER_LIMITS_MS = [80, 150] as const;
const UPSTREAM_LIMITS_MS = [150, 250] as const;
const PATHS_EXAMINED = 6;
const SAMPLES_COMPARED = 3;

type Timed = SeriesOf<DnsProbe>;

function timing(all: Series[]): string {
  const times = all.flatMap(({ samples }) => samples.filter(({ fault }) => !fault).slice(-6)).map(({ rttMs }) => rttMs);
  return times.length > 0 ? `median ${duration(median(times) ?? 0)} over ${times.length} samples` : 'not checked';
}

/** The best of the latest, since a busy agent only ever adds to a time. */
function bestMs(series: Series | undefined): number {
  const times = (series?.samples ?? []).slice(-SAMPLES_COMPARED).flatMap(({ fault, rttMs }) => (fault ? [] : rttMs));
  return times.length > 0 ? least(times) : 0;
}

/** As far back as it is known to be slow, since it may be repeated much faster than its echo. */
function slowSince(series: Series): number {
  const { samples } = series;
  const halfMs = (typicalMs(series) ?? 0) / 2;
  const lastQuick = samples.findLastIndex(({ fault, rttMs }) => !fault && rttMs < halfMs);
  return samples[Math.max(0, Math.min(lastQuick + 1, samples.length - 5))]?.at ?? 0;
}

const medianOf = (all: Series[]): string => duration(median(distinct(all.map(typicalMs))) ?? 0);
const pairOf = ({ probe }: Timed): Pair => [probe.node, probe.server.node ?? probe.node];

/** One late echo may be a busy agent's. Those that would move the blame are repeated first. */
function haveProvenSlow(view: View, echoes: SeriesOf<EchoProbe>[], { nodes, tied }: Blame): boolean {
  const blamed = new Set(tied ? [] : nodes);
  const deciding = echoes
    .filter(({ probe }) => !blamed.has(probe.node) && !blamed.has(probe.peer) && canRun(probe, view.topology))
    .sort((a, b) => b.samples.length - a.samples.length)
    .slice(0, PATHS_EXAMINED);
  const unproven = deciding.filter(({ samples }) => samples.length < SAMPLES_COMPARED);
  for (const { probe } of unproven) view.look(probe);
  return unproven.length === 0;
}

/** An echo along the same path tells the network's delay from the replica's. */
function slowReplicas(view: View, { slow, fast }: Paces<Timed>): Statement | undefined {
  const examined = slow
    .filter((each) => new Set(pairOf(each)).size > 1)
    .slice(0, PATHS_EXAMINED)
    .flatMap((series) => {
      const peer = memberAt(view.topology, series.probe.server.node, 'pod');
      return peer?.echo && peer.reporting
        ? [{ series, echo: view.look(echoProbe(series.probe, peer.echo, 'udp')) }]
        : [];
    });
  const hasEchoed = ({ series, echo }: (typeof examined)[number]): boolean =>
    (echo?.samples.at(-SAMPLES_COMPARED)?.at ?? 0) >= slowSince(series);
  if (!examined.every(hasEchoed)) return undefined;
  const echoes = distinct(examined.map(({ echo }) => echo));
  const onPath =
    examined.filter(({ series, echo }) => bestMs(echo) > (typicalMs(series) ?? 0) / 2).length * 2 > examined.length;
  const slowEchoes = onPath
    ? view
        .planned('echo')
        .filter(
          (each) =>
            each.probe.network === 'pod' &&
            each.probe.transport === 'udp' &&
            !each.probe.bytes &&
            each.failures === 0 &&
            bestMs(each) > least(distinct(slow.map(typicalMs))) / 2,
        )
    : [];
  if (onPath && !haveProvenSlow(view, slowEchoes, cover(slow.map(pairOf)))) return undefined;
  const replicas = distinct(slow.map(({ probe }) => probe.server.address));
  const forAllAskers = !onPath && !fast.some(({ probe }) => replicas.includes(probe.server.address));
  const { nodes, note, tied } = forAllAskers
    ? { nodes: distinct(slow.map(({ probe }) => probe.server.node)), note: undefined, tied: false }
    : cover([...slow.map(pairOf), ...slowEchoes.map(({ probe }): Pair => [probe.node, probe.peer])]);
  const where = describeNodes(view, nodes.sort());
  const what = onPath
    ? `the network to and from ${where}`
    : forAllAskers
      ? `DNS ${list(slow.map(({ probe }) => server(probe.server)))} itself`
      : `something at ${where} that holds up only DNS packets`;
  return {
    severity: 'warning',
    subject: 'cluster',
    nodes,
    tied,
    summary: `Lookups of cluster names take about ${medianOf(slow)} on some paths. The delay comes from ${what}.`,
    evidence: distinct([
      `slow queries to replicas: ${timing(slow)}`,
      `echoes along the same paths: ${timing(echoes)}`,
      fast.length > 0 ? `other queries to replicas: ${timing(fast)}` : undefined,
      note,
    ]),
    fix: forAllAskers
      ? `Check the DNS pods on ${where} for CPU throttling and load. Raise their CPU limit, or add replicas.`
      : `Look for a saturated link or CPU, or traffic shaping (tc qdisc), on ${where}.`,
  };
}

/** The Service may already use a replica that no agent has asked, and that one may be the slow one. */
function someReplicaIsUntried(view: View): boolean {
  const tried = new Set(
    plannedDns(view, 'cluster')
      .filter(({ probe, samples }) => probe.transport === 'udp' && samples.length > 0)
      .map(({ probe }) => probe.server.address),
  );
  return view.topology.dns.replicas.some(({ address }) => !tried.has(address));
}

function slowNameservers(view: View, { slow }: Paces<Timed>, direct: Timed[]): Statement {
  const nodes = distinct(slow.map(({ probe }) => probe.node)).sort();
  const where = describeNodes(view, nodes);
  const servers = list(slow.map(({ probe }) => server(probe.server)));
  return {
    severity: 'warning',
    subject: 'cluster',
    nodes,
    summary: `Lookups of cluster names take about ${medianOf(slow)} on ${where}. The delay comes from ${servers}, or the path to it.`,
    evidence: [`via ${servers}: ${timing(slow)}`, `straight to the replicas: ${timing(direct)}`],
    fix: `Check the node's DNS cache on ${where}, if there is one, and the node's CPU.`,
  };
}

function slowUpstream(view: View, { slow, fast }: Paces<Timed>, cluster: Timed[]): Statement {
  const replicas = slow.map(({ probe }) => probe.server).filter(({ role }) => role === 'replica');
  const partly = fast.some(({ probe }) => probe.server.role === 'replica');
  const names = distinct(replicas.flatMap((replica) => upstreamsOf(view, replica)));
  const nodes = partly
    ? distinct(slow.map(({ probe }) => (replicas.length > 0 ? probe.server.node : probe.node))).sort()
    : [];
  return {
    severity: 'warning',
    subject: 'upstream',
    nodes,
    names,
    summary: `Uncached outside names take about ${medianOf(slow)}${nodes.length > 0 ? ` through ${list(nodes)}` : ''}. The delay comes from the upstream${names.length > 0 ? ` (${list(names)})` : ''}, or the path to it.`,
    evidence: [`uncached outside names: ${timing(slow)}`, `cluster names: ${timing(cluster)}`],
    fix: 'Check the upstream resolver for load and rate limits, or forward to a nearer one. A longer cache hides some of the delay.',
  };
}

export const dnsSlow: Cause = {
  code: 'dns-slow',
  holdRounds: 3,
  diagnose(view): Verdict[] {
    if (isStandalone(view.topology)) return [];
    const cluster = (isDirect: boolean): Paces<Timed> =>
      sortByPace(
        view,
        plannedDns(view, 'cluster'),
        ({ transport, server }) => transport === 'udp' && (server.role === 'replica') === isDirect,
        CLUSTER_LIMITS_MS,
      );
    const direct = cluster(true);
    if (direct.unknown.length > 0) return [awaited()];
    if (direct.slow.length > 0) {
      const statement = slowReplicas(view, direct);
      return [statement ? present([], statement) : awaited()];
    }
    const own = cluster(false);
    if (own.unknown.length > 0) return [awaited()];
    if (own.slow.length > 0)
      return [someReplicaIsUntried(view) ? awaited() : present([], slowNameservers(view, own, direct.fast))];

    const outside = sortByPace(view, plannedDns(view, 'outside'), () => true, UPSTREAM_LIMITS_MS);
    // Through the Service, one slow replica of several makes a path slow only now and then.
    const hasReplicas = direct.fast.length > 0;
    if (
      outside.unknown.some(({ probe }) => outside.slow.length === 0 || !hasReplicas || probe.server.role === 'replica')
    )
      return [awaited()];
    return outside.slow.length > 0 ? [present([], slowUpstream(view, outside, own.fast))] : [];
  },
};

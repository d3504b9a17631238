import { distinct, greatest, least } from '../../basics/collections.ts';
import { list, share } from '../../basics/words.ts';
import { FAILURES_TO_CONFIRM, type Series } from '../../evidence/series.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { leavesCluster } from '../../kinds/traits.ts';
import { isNoReply, isUnresolved } from '../../probes/fault.ts';
import type { DnsProbe, DnsServer, LookupProbe } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { directUpstreams, upstreamsOf } from '../../topology/upstreams.ts';
import { type Cause, pending, present, type Verdict } from '../cause.ts';
import { describeCost, usualCosts } from '../lookup-cost.ts';
import { stalledNodeNames } from '../node-names.ts';
import { replicasBehind } from '../travel.ts';
import {
  type Check,
  canRun,
  dnsFailures,
  type Failure,
  failuresOf,
  lookupFailures,
  plannedDns,
  type View,
} from '../view.ts';
import { faults, tally } from '../words.ts';

const PATHS_EXAMINED = 12;

function clusterNameOnSamePath({ topology }: View, probe: DnsProbe): DnsProbe | undefined {
  return topology.dns.question && dnsProbe(probe, probe.server, topology.dns.question);
}

const wasDown = ({ samples }: Series): boolean => samples.filter(({ fault }) => fault).length >= FAILURES_TO_CONFIRM;

function recoveredAt({ samples, lastFailedAt }: Series): number {
  return lastFailedAt === undefined ? 0 : (samples.find(({ at }) => at > lastFailedAt)?.at ?? lastFailedAt);
}

/** From the host beside the replica, which tells a dead upstream from a blocked way to it. */
function askUpstreams(view: View, replica: DnsServer | undefined, { probe, since }: Failure<DnsProbe>): string[] {
  const { asker, servers = [] } = (replica && directUpstreams(view, replica)) ?? {};
  return servers.flatMap((upstream) => {
    const series =
      asker && view.look(dnsProbe(asker, upstream, { purpose: 'host-outside', name: probe.name, type: probe.type }));
    return series?.samples.length
      ? [`${server(upstream)}, asked directly by host ${asker?.node}: ${tally([series], since)}`]
      : [];
  });
}

/** With no cluster there is no name that must resolve, so the resolver is judged by whatever it did answer. */
function judgeResolver(view: View, first: Failure<DnsProbe>): Verdict {
  const claims = lookupFailures(view).filter(({ last }) => isUnresolved(last.fault));
  if (!first.confirmed) return pending(claims);
  const resolver = server(first.probe.server);
  const answered = [
    ...view
      .planned('host')
      .flatMap(({ probe, samples }) => (samples.at(-1)?.host?.pod?.addresses.length ? [probe.host.name] : [])),
    ...plannedDns(view, 'suffix').flatMap(({ probe, lastOkAt }) => (lastOkAt ? [`names under ${probe.name}`] : [])),
  ];
  const dead = answered.length === 0 && isNoReply(first.last.fault);
  return present(claims, {
    severity: 'critical',
    names: [first.probe.server.address],
    summary: dead
      ? `The ${resolver} does not answer (${faults([first])}), so lookups fail.`
      : `The ${resolver} is reachable, but uncached outside names fail there (${faults([first])}).`,
    evidence: distinct([
      `a random name under ${first.probe.name}: ${tally([first.series], first.since)}`,
      answered.length > 0 ? `it does answer for ${list(answered)}` : undefined,
      ...(dead ? usualCosts(view, first.probe.node, { suffix: '', sample: first.last }).map(describeCost) : []),
    ]),
    fix: dead
      ? `Check that this is the right address, that the server and its upstream run, and that UDP port ${first.probe.server.port} is open on the way there.`
      : 'Restore its upstream or the way to it, and check that it offers recursion to this machine. In an air gap this is expected.',
  });
}

export const dnsUpstreamTimeout: Cause = {
  code: 'dns-upstream-timeout',
  holdRounds: 1,
  diagnose(view) {
    const outside = dnsFailures(view, 'outside').filter(({ last }) => isUnresolved(last.fault));
    const examined = outside
      .filter(({ series }) => series.failures > 1)
      .toSorted((a, b) => b.series.failures - a.series.failures)
      .slice(0, PATHS_EXAMINED)
      .map((failure) => ({ failure, control: view.check(clusterNameOnSamePath(view, failure.probe), failure) }))
      .filter(({ control }) => control !== 'fails');
    const first = examined[0]?.failure;
    if (!first) return [];
    if (isStandalone(view.topology)) return [judgeResolver(view, first)];

    const direct = plannedDns(view, 'outside').filter(({ probe }) => probe.server.role === 'replica');
    const directChecks: Check[] = direct.slice(0, PATHS_EXAMINED).map(({ probe }) => view.check(probe, first));
    // An agent that has fallen silent leaves its last success behind.
    const sound = new Set(
      direct
        .filter((each) => each.failures === 0 && each.lastOkAt && canRun(each.probe, view.topology))
        .map(({ probe }) => probe.server.address),
    );
    const failing = outside.filter(({ probe }) => probe.server.role === 'replica' && !sound.has(probe.server.address));
    const replicas = [...new Map(failing.map(({ probe }) => [probe.server.address, probe.server])).values()];
    const addresses = new Set(replicas.map(({ address }) => address));
    // With every replica sound, it is a cache on the node that has lost its upstream.
    const cacheNodes = new Set(replicas.length > 0 ? [] : outside.map(({ probe }) => probe.node));

    const needsUpstream = ({ probe, last }: Failure<LookupProbe>): boolean =>
      (probe.kind !== 'dns' || leavesCluster(probe)) &&
      probe.network === 'pod' &&
      isUnresolved(last.fault) &&
      (cacheNodes.has(probe.node) || replicasBehind(view, probe).some(({ address }) => addresses.has(address)));
    // Hosts mostly share the replicas' upstream. Where some replica still reaches it, only those beside the others are explained.
    const sharesFate = ({ probe, last }: Failure<DnsProbe>): boolean =>
      probe.network === 'host' &&
      leavesCluster(probe) &&
      isUnresolved(last.fault) &&
      (sound.size === 0 || replicas.some(({ node }) => node === probe.node));
    const claims = distinct([
      ...lookupFailures(view).filter(needsUpstream),
      ...failuresOf(view, 'dns').filter(sharesFate),
      ...stalledNodeNames(view, () => true),
    ]);
    const askedDirectly = askUpstreams(view, replicas[0], first);
    // After a wide outage, old failures wait their turn to be repeated. They are no sign that a part is still down.
    const recovered = direct.filter((each) => each.failures === 0 && (replicas.length === 0 || wasDown(each)));
    const soundSince = greatest(recovered.map(recoveredAt));
    const failsStill = ({ series }: Failure): boolean => (series.samples.at(-2)?.at ?? 0) >= soundSince;
    const proof = examined
      .filter(({ failure, control }) => failure.confirmed && control === 'works' && failsStill(failure))
      .map(({ failure }) => failure);
    if (proof.length === 0 || directChecks.includes('unknown')) return [pending(claims)];

    const all = view.topology.dns.replicas;
    const partly = replicas.length > 0 && replicas.length < all.length && sound.size > 0;
    const upstreams = distinct(replicas.flatMap((replica) => upstreamsOf(view, replica)));
    const upstream = upstreams.length > 0 ? `its upstream (${list(upstreams)})` : 'its upstream';
    const someNodes = cacheNodes.size < view.topology.nodes.size ? [...cacheNodes] : [];
    const nodes = (partly ? distinct(replicas.map(({ node }) => node)) : someNodes).sort();
    const who = partly
      ? `DNS ${list(replicas.map(server))}`
      : nodes.length > 0
        ? `DNS on ${list(nodes)}`
        : 'Cluster DNS';
    const lookups = partly
      ? `${share(replicas.length / all.length)} lookups of outside names fail`
      : 'outside names fail';
    const costs = usualCosts(view, first.probe.node, { suffix: '', sample: first.last });
    const serviceNamesSuffer = costs[0]?.lookups.musl.result !== 'found';
    const since = least(proof.map((failure) => failure.since));
    const controls = proof.map(({ probe }) => clusterNameOnSamePath(view, probe));
    const hostsFailToo = claims.some(({ probe }) => probe.kind === 'dns' && probe.network === 'host');
    return [
      present(claims, {
        severity: 'critical',
        nodes,
        names: upstreams,
        summary: `${who} gets no usable answer from ${upstream}, so ${lookups}${serviceNamesSuffer ? ", and even full Service names suffer, as they are first tried under the node's search domain" : ''}.`,
        evidence: distinct([
          `uncached outside names via ${list(proof.map(({ probe }) => server(probe.server)))}: ${tally(
            proof.map(({ series }) => series),
            since,
          )} (${faults(proof)})`,
          `absolute cluster names, same paths: ${tally(
            controls.map((probe) => probe && view.peek(probe)),
            since,
          )}`,
          ...askedDirectly,
          hostsFailToo ? "the hosts' own lookups fail too" : undefined,
          ...costs.map(describeCost),
        ]),
        fix: `Restore ${upstreams.length > 0 ? list(upstreams) : 'the upstream resolver'} or the way to it on UDP and TCP port 53${nodes.length > 0 ? ` from ${list(nodes)}` : ''}, or forward to a resolver that works. If this cluster has no upstream by design, set airGap: true in whydns's config.`,
      }),
    ];
  },
};

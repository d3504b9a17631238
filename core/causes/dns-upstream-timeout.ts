import { distinct } from '../basics/collections.ts';
import { list, share } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import type { DnsProbe, DnsServer, LookupProbe } from '../kinds/index.ts';
import { dnsProbe, isNoReply, isUnresolved, leavesCluster, server } from '../kinds/index.ts';
import type { Failure, Reading, Scene, Verdict } from '../readings/index.ts';
import { bad, isBad, isGood, isUnknown, judge, pending, present, read } from '../readings/index.ts';
import { type Cause, describeNodes, isNodeCache, whereClusterNameMayWork } from '../reasoning/index.ts';
import { isNodeDns } from '../reasoning/node-dns.ts';
import { isStandalone } from '../topology/standalone.ts';
import { directUpstreams, inheritsUpstreams, upstreamsOf } from '../topology/upstreams.ts';

const PATHS_EXAMINED = 12;

interface Asked {
  reading: Reading;
  line: string;
}

/** The host agent beside the replica asks, which tells a dead upstream from a blocked way to it. */
function askUpstreams(scene: Scene, replica: DnsServer | undefined, failure: Failure<DnsProbe>): Asked[] {
  const direct = replica && directUpstreams(scene, replica);
  const question = { purpose: 'host-outside', name: failure.probe.name, type: failure.probe.type } as const;
  if (!direct) return [];
  return direct.servers.flatMap((upstream) => {
    const reading = read.renewed(scene, dnsProbe(direct.asker, upstream, question), failure);
    return isUnknown(reading)
      ? []
      : { reading, line: `${server(upstream)}, asked directly by host ${direct.asker.node}: ${reading.line()}` };
  });
}

/** With no cluster there is no name that must resolve, so the resolver is judged by whatever it did answer. */
function judgeResolver(scene: Scene, first: Failure<DnsProbe>): Verdict[] {
  const claims = read.lookupFailures(scene).filter(({ fault }) => isUnresolved(fault));
  const resolver = first.probe.server;
  const suffixes = read.queries(scene, 'suffix', ({ id }) =>
    isGood(read.everWorked(scene, 'suffix', (it) => it.id === id)),
  );
  const answered = [...read.resolvedHosts(scene), ...suffixes.map(({ name }) => `names under ${name}`)];
  const isDead = answered.length === 0 && isNoReply(first.fault);
  return judge(bad(first), claims, () => ({
    severity: 'critical',
    names: [resolver.address],
    summary: isDead
      ? `The ${server(resolver)} does not answer (${read.faults([first])}), so lookups fail.`
      : `The ${server(resolver)} is reachable, but uncached outside names fail there (${read.faults([first])}).`,
    evidence: distinct([
      `a random name under ${first.probe.name}: ${read.tally([first])}`,
      answered[0] && `it does answer for ${list(answered)}`,
      ...(isDead ? read.usualCosts(scene, first).map(read.describeCost) : []),
    ]),
    fix: isDead
      ? `Check that this is the right address, that the server and its upstream run, and that UDP port ${resolver.port} is open on the way there.`
      : 'Restore its upstream or the way to it, and check that it offers recursion to this machine. In an air gap this is expected.',
  }));
}

/** Who has lost the upstream: some replicas or, where all of those are sound, the caches on some nodes. */
interface Reach {
  replicas: DnsServer[];
  someAreSound: boolean;
  cacheNodes: Set<string>;
}

function reachOf(scene: Scene, direct: DnsProbe[], outside: Failure<DnsProbe>[], first: Failure): Reach {
  // Many replicas take turns, so most of them last passed before the fault began.
  const sound = new Set(
    direct.filter((probe) => read.hasPassedSince(scene, probe, first)).map(({ server }) => server.address),
  );
  const failing = outside.filter(({ probe }) => probe.server.role === 'replica' && !sound.has(probe.server.address));
  const replicas = [...new Map(failing.map(({ probe }) => [probe.server.address, probe.server])).values()];
  const cacheNodes = new Set(replicas.length > 0 ? [] : outside.map(({ probe }) => probe.node));
  return { replicas, someAreSound: sound.size > 0, cacheNodes };
}

function claimsOf(scene: Scene, { replicas, someAreSound, cacheNodes }: Reach): Failure[] {
  const addresses = new Set(replicas.map(({ address }) => address));
  const mayFallThrough = ({ purpose }: DnsProbe): boolean => purpose === 'absent';
  const needsUpstream = (probe: LookupProbe): boolean =>
    (probe.kind !== 'dns' || leavesCluster(probe) || mayFallThrough(probe)) &&
    (cacheNodes.has(probe.node) || read.replicasBehind(scene, probe).some(({ address }) => addresses.has(address)));
  // Nodes mostly share the replicas' upstream. If some replica still reaches it, only the others' nodes are explained.
  const sharesFate = (probe: LookupProbe): boolean =>
    leavesCluster(probe) && (!someAreSound || replicas.some(({ node }) => node === probe.node));
  const unresolved = read.lookupFailures(scene).filter(({ fault }) => isUnresolved(fault));
  return distinct([
    ...unresolved.filter(({ probe }) => probe.network === 'pod' && needsUpstream(probe)),
    ...unresolved.filter(({ probe }) => probe.network === 'host' && sharesFate(probe)),
    ...read.stalledNodeNames(scene, () => true),
  ]);
}

/** A node's cache sends outside names to an upstream of its own, and not through cluster DNS. */
function cachesAtFault(
  scene: Scene,
  nodes: string[],
  failures: Failure<DnsProbe>[],
): Pick<Statement, 'summary' | 'fix'> {
  const cache = list(distinct(failures.map(({ probe }) => probe.server.address)));
  return {
    summary: `The node's DNS cache (${cache}) on ${describeNodes(scene, nodes)} gets no usable answer from its own upstream, so outside names fail there, although cluster DNS resolves them.`,
    fix: "Check the forward line of the cache's block for outside names (often in the ConfigMap node-local-dns), and the way from the node to that server. If the line says /etc/resolv.conf and the node's nameservers have changed, restart the cache. Forwarding to cluster DNS also mends this.",
  };
}

/** No replica is on the way, so the Corefile and the DNS pods have no part in it. */
function nodeDnsAtFault(
  scene: Scene,
  nodes: Set<string>,
  failures: Failure<DnsProbe>[],
): Pick<Statement, 'summary' | 'fix'> {
  const resolver = list(distinct(failures.map(({ probe }) => probe.server.address)));
  return {
    summary: `The resolver (${resolver}) on ${describeNodes(scene, [...nodes].sort())} gets no usable answer from its upstream, so outside names fail there.`,
    fix: "Check the resolver of the nodes' network, its forwarding rules, and the way to it on UDP and TCP port 53. If this cluster has no upstream by design, set airGap: true in whydns's config.",
  };
}

function fixOf(scene: Scene, replicas: DnsServer[], upstreams: string[], nodes: string[], asked: Asked[]): string {
  const restore = `${list(upstreams) || 'the upstream resolver'} or the way to it on UDP and TCP port 53${nodes[0] ? ` from ${list(nodes)}` : ''}, or forward to a resolver that works.`;
  const airGap = "If this cluster has no upstream by design, set airGap: true in whydns's config.";
  if (scene.inventory.noHostAgents)
    return `Restore ${restore} With no host agents, whydns cannot tell a dead upstream from one that only pods cannot reach, so also check the nodes' masquerade rules and IP forwarding, and policies on the DNS pods. ${airGap}`;
  if (!replicas.some((replica) => inheritsUpstreams(scene, replica))) return `Restore ${restore} ${airGap}`;
  const restart = 'restart the DNS pods, which keep the nameservers that their node had when they started';
  return asked.length > 0 && asked.every(({ reading }) => isGood(reading))
    ? `The node reaches this upstream. If the DNS pods' log shows another address, ${restart}. Otherwise restore ${restore}`
    : `Restore ${restore} If the nodes have moved to another resolver, ${restart}, and whydns's host agents too. ${airGap}`;
}

export const dnsUpstreamTimeout: Cause = {
  code: 'dns-upstream-timeout',
  after: [
    'forwarding-off',
    'dns-replica-down',
    'nodelocal-dns-broken',
    'dns-replica-stale',
    'dns-zone-forward-broken',
    'dns-upstream-loss',
  ],
  diagnose(scene) {
    const outside = read.dnsFailures(scene, 'outside').filter(({ fault }) => isUnresolved(fault));
    const examined = whereClusterNameMayWork(scene, read.suspects(outside, PATHS_EXAMINED));
    const first = examined[0]?.failure;
    if (!first) return [];
    if (isStandalone(scene.topology)) return judgeResolver(scene, first);

    const direct = read.queries(scene, 'outside', (probe) => probe.server.role === 'replica');
    // Where each node answers DNS itself, the other nodes show how far the fault reaches, and when it ends.
    const peers = direct.length > 0 ? direct : read.queries(scene, 'outside', () => true);
    const eachReplica = peers.slice(0, PATHS_EXAMINED).map((probe) => read.control(scene, probe, first));
    const reach = reachOf(scene, direct, outside, first);
    const { replicas, cacheNodes } = reach;
    const claims = claimsOf(scene, reach);
    const askedDirectly = askUpstreams(scene, replicas[0], first);
    const recovery = replicas.length > 0 ? 'outage' : 'any loss';
    const proven = examined.filter(
      ({ failure, control }) => isGood(control) && isBad(read.afterRecovery(scene, failure, peers, recovery)),
    );
    if (proven.length === 0 || eachReplica.some(isUnknown)) return pending(claims);

    const all = scene.topology.dns.replicas;
    const partly = replicas.length > 0 && replicas.length < all.length && reach.someAreSound;
    const upstreams = distinct(replicas.flatMap((replica) => upstreamsOf(scene, replica)));
    const failures = proven.map(({ failure }) => failure);
    const isCaches =
      cacheNodes.size > 0 && reach.someAreSound && failures.every(({ probe }) => isNodeCache(scene, probe));
    const someNodes = isCaches || cacheNodes.size < scene.topology.nodes.size ? [...cacheNodes] : [];
    const nodes = (partly ? distinct(replicas.map(({ node }) => node)) : someNodes).sort();
    const who = partly ? `DNS ${list(replicas.map(server))}` : nodes[0] ? `DNS on ${list(nodes)}` : 'Cluster DNS';
    const lookups = partly ? `${share(replicas.length / all.length)} lookups of outside names` : 'outside names';
    const costs = read.usualCosts(scene, first);
    const serviceNamesSuffer = costs[0]?.under('musl').result !== 'found';
    const hostsFailToo = claims.some(({ probe }) => probe.kind === 'dns' && probe.network === 'host');
    return present(claims, {
      severity: 'critical',
      nodes,
      names: upstreams,
      summary: `${who} gets no usable answer from its upstream${upstreams[0] ? ` (${list(upstreams)})` : ''}, so ${lookups} fail${serviceNamesSuffer ? ", and even full Service names suffer, as they are first tried under the node's search domain" : ''}.`,
      evidence: distinct([
        `uncached outside names via ${list(failures.map(({ probe }) => server(probe.server)))}: ${read.lineOf(failures)}`,
        `absolute cluster names, same paths: ${read.tally(proven.map(({ control }) => control))}`,
        isCaches ? `the same names, straight from the replicas: ${read.tally(eachReplica)}` : undefined,
        ...askedDirectly.map(({ line }) => line),
        hostsFailToo ? "the host agents' lookups fail too, at the nameservers that they started with" : undefined,
        ...costs.map(read.describeCost),
      ]),
      fix: fixOf(scene, replicas, upstreams, nodes, askedDirectly),
      ...(isCaches && cachesAtFault(scene, nodes, failures)),
      ...(cacheNodes.size > 0 &&
        failures.every(({ probe }) => isNodeDns(scene, probe)) &&
        nodeDnsAtFault(scene, cacheNodes, failures)),
    });
  },
};

import { distinct, greatest } from '../basics/collections.ts';
import { command } from '../basics/shell.ts';
import { count, duration, list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { isNoReply, isUnresolved, leavesCluster, server } from '../kinds/index.ts';
import { awaited, type Failure, isBad, isUnknown, present, read, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { concurrencyLimit } from '../topology/corefile-routes.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';

const CRITICAL_SHARE = 0.25;
const REPLICAS_QUOTED = 6;
const SLOW_UPSTREAM_MS = 250;
// In a line of the log plugin, the second word is the client's address and port.
const COUNT_CLIENTS = `awk '$3 == "-" { sub(/:[0-9]+$/, "", $2); print $2 }' | sort | uniq -c | sort -rn | head`;

/** A replica rejects only what it would forward, and drops anything. */
function claimsOf(scene: Scene, overloads: read.Overload[]): Failure[] {
  const how = new Map(overloads.map((each) => [each.replica.pod ?? each.replica.address, each.how]));
  return read.lookupFailures(scene).filter(({ probe, fault }) => {
    const behind = read.replicasBehind(scene, probe).map(({ pod, address }) => how.get(pod ?? address));
    const isForwarded = probe.kind !== 'dns' || leavesCluster(probe) || probe.purpose === 'absent';
    if (behind.includes('rejects') && isForwarded && isUnresolved(fault)) return true;
    return behind.includes('drops') && (isNoReply(fault) || (fault === 'servfail' && probe.server.role !== 'replica'));
  });
}

const rateOf = ({ load }: read.Overload): number => (load ? Math.round(read.perSecond(load.queries, load)) : 0);
const upstreamMs = ({ load }: read.Overload): number =>
  load?.upstreamReplies ? (1000 * load.upstreamSeconds) / load.upstreamReplies : 0;

function tell(scene: Scene, overloads: read.Overload[]): Statement {
  const { service, replicas: all } = scene.topology.dns;
  const namespace = service?.namespace ?? '';
  const replicas = overloads.map(({ replica }) => replica);
  const pod = replicas[0]?.pod;
  const rejecting = overloads.filter(({ how }) => how === 'rejects');
  const syntax = rejecting[0] && syntaxOf(scene.inventory, rejecting[0].replica);
  const limit = syntax && concurrencyLimit(syntax);
  const worst = greatest(overloads.map(({ share }) => share));
  const waitMs = greatest(rejecting.map(upstreamMs));
  const verbs = distinct(overloads.map(({ how }) => (replicas.length === 1 ? how : how.slice(0, -1)))).join(' or ');
  const remedies = [
    waitMs > SLOW_UPSTREAM_MS &&
      `The upstream takes ${duration(waitMs)} a query, which fills the limit, so check it too.`,
    rejecting[0] && 'Add replicas, or raise max_concurrent in the Corefile if the pods have memory to spare.',
    rejecting.length < overloads.length && "Add replicas, and raise or remove the DNS pods' CPU limit.",
  ];
  return {
    severity: worst >= CRITICAL_SHARE ? 'critical' : 'warning',
    nodes: distinct(replicas.map(({ node }) => node)).sort(),
    summary: `DNS ${list(replicas.map(server))} ${verbs} about ${Math.max(1, Math.round(100 * worst))}% of queries, under a load of ${greatest(overloads.map(rateOf))} a second.`,
    evidence: distinct([
      ...overloads
        .slice(0, REPLICAS_QUOTED)
        .map((each) => `${server(each.replica)} gets ${rateOf(each)} queries a second; ${each.line()}`),
      limit && `the Corefile has max_concurrent ${limit}`,
      rejecting[0] && `the upstream does answer, in ${duration(waitMs)} on average`,
      `this affects ${replicas.length} of ${count(all.length, 'ready replica')}`,
    ]),
    fix: `${remedies.filter(Boolean).join(' ')} whydns cannot tell which client sends the queries: only CoreDNS's log names clients. Add the line "log" to the Corefile, wait for it to load, count the clients in the log, and then remove the line.`,
    commands: pod
      ? [
          `${command`kubectl -n ${namespace} logs ${pod} --tail=10000`} | ${COUNT_CLIENTS}`,
          command`kubectl get pods --all-namespaces -o wide`,
        ]
      : undefined,
  };
}

export const dnsOverloaded: Cause = {
  code: 'dns-overloaded',
  after: ['overlay-broken', 'mtu-blackhole', 'dns-no-endpoints'],
  holdRounds: 2,
  diagnose(scene) {
    // A fault of the replica's node, such as a full conntrack table, loses queries too.
    const all = read
      .overloads(scene)
      .filter(({ how, replica }) => how === 'rejects' || !read.isBlamed(scene, replica.node));
    const [proven, open] = [all.filter(isBad), all.filter(isUnknown)];
    return [
      ...(proven[0] ? present(claimsOf(scene, proven), tell(scene, proven)) : []),
      ...(open[0] ? awaited(claimsOf(scene, open)) : []),
    ];
  },
};

import { distinct, groupBy } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { command, endingIn } from '../basics/shell.ts';
import { duration, list } from '../basics/words.ts';
import { type DnsProbe, type DnsServer, dnsProbe, faultWords, isNoReply, recordsOf, server } from '../kinds/index.ts';
import { type Failure, isBad, isGood, isUnknown, pending, present, read, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';

const NAMES_EXAMINED = 4;
const REPLICAS_ASKED = 8;
const QUOTED = 6;
const PODS_NAMED = 5;

type Reply = read.PathReading & { probe: DnsProbe };

/** Puts a question that got a wrong answer to each replica. */
function askEach(scene: Scene, failures: Failure<DnsProbe>[], first: Failure<DnsProbe>): Reply[] {
  const { purpose, name, type, expected, changedAt } = first.probe;
  const question = { purpose, name, type, expected, changedAt };
  const direct = failures.filter(({ probe }) => probe.server.role === 'replica');
  const own = new Map(direct.map(({ probe }) => [probe.server.address, probe]));
  return scene.topology.dns.replicas
    .toSorted((a, b) => +own.has(b.address) - +own.has(a.address))
    .slice(0, REPLICAS_ASKED)
    .map((replica) => own.get(replica.address) ?? dnsProbe(first.probe, replica, question))
    .map((probe) => ({ ...read.control(scene, probe, first), probe }))
    .filter(({ fault }) => !isNoReply(fault));
}

/**
 * If every replica gives the same wrong answer, a rewrite rule in the Corefile may be the reason. So that counts
 * as a fault only where the Service has changed since the replica started. SERVFAIL is no old answer: it comes from
 * a replica that has never read the API.
 */
function missedAChange({ inventory }: Scene, { probe, fault }: Reply): boolean {
  const startedAt = inventory.dnsPods.find(({ name }) => name === probe.server.pod)?.createdAt;
  if (probe.purpose === 'cluster' || fault === 'servfail') return false;
  return startedAt !== undefined && (probe.changedAt ?? 0) > startedAt;
}

function describe(scene: Scene, { probe, fault = 'timeout', answer }: Reply): string {
  const got = fault === 'wrong-answer' ? list(recordsOf(answer, probe.type)) : faultWords(fault);
  const age = probe.changedAt ? `, since ${duration(read.msSince(scene, probe.changedAt))} ago` : '';
  return `${server(probe.server)} gives ${got} for ${probe.name}; the API has ${list(probe.expected ?? [])}${age}`;
}

function answeredBy(scene: Scene, fits: (replica: DnsServer) => boolean): Failure[] {
  return read.lookupFailures(scene).filter(({ probe, fault, host }) => {
    const asked = probe.kind === 'dns' ? probe.name : (host?.pod?.name ?? '');
    const isClusterName = isUnder(asked, scene.topology.dns.domain ?? '');
    return isClusterName && !isNoReply(fault) && read.replicasBehind(scene, probe).some(fits);
  });
}

export const dnsReplicaStale: Cause = {
  code: 'dns-replica-stale',
  after: ['host-to-service-broken', 'nodelocal-dns-broken', 'kubelet-dns-mismatch'],
  perFamily: true,
  diagnose(scene) {
    const wrong = [...read.dnsFailures(scene, 'cluster'), ...read.dnsFailures(scene, 'service')].filter(
      ({ probe, fault, answer }) => answer && !isNoReply(fault) && probe.transport === 'udp',
    );
    const questions = [...groupBy(read.longestFirst(wrong), ({ probe }) => `${probe.type} ${probe.name}`).values()]
      .slice(0, NAMES_EXAMINED)
      .flatMap((failures) =>
        failures[0] && read.isRepeated(failures[0]) ? [askEach(scene, failures, failures[0])] : [],
      );
    const decided = questions.filter((replies) => !replies.some(isUnknown));
    const stale = decided.flatMap((replies) =>
      replies.filter((reply) => isBad(reply) && (replies.some(isGood) || missedAChange(scene, reply))),
    );
    if (stale.length === 0) return decided.length < questions.length ? pending(answeredBy(scene, () => true)) : [];

    const byAddress = new Map(stale.map(({ probe }) => [probe.server.address, probe.server]));
    const replicas = [...byAddress.values()];
    const names = distinct(stale.map(({ probe }) => probe.name)).sort();
    const failsOutright = stale.some(({ probe }) => probe.purpose === 'cluster');
    const right = decided.flat().flatMap((reply) => (isGood(reply) ? server(reply.probe.server) : []));
    const pods = replicas.slice(0, PODS_NAMED).map(({ pod }) => pod ?? '');
    const claims = answeredBy(scene, ({ address }) => byAddress.has(address));
    const namespace = scene.topology.dns.service?.namespace;
    // A new pod helps only where this one once read the API, and another replica shows that it can still be read.
    const mayReplace = right.length > 0 && stale.every(({ fault }) => fault !== 'servfail');
    return present(claims, {
      severity: 'critical',
      nodes: distinct(replicas.map(({ node }) => node)).sort(),
      names,
      summary: `DNS ${list(replicas.map(server))} ${replicas.length === 1 ? 'is' : 'are'} out of step with the Kubernetes API, so lookups of ${failsOutright ? 'cluster names fail' : `${list(names)} go wrong`} there.`,
      evidence: distinct([
        ...stale.slice(0, QUOTED).map((reply) => describe(scene, reply)),
        right[0] && `answered rightly by ${list(right)}`,
      ]),
      ...(mayReplace
        ? endingIn(
            'Read its log for errors in reaching the API server, then replace it',
            command`kubectl -n ${namespace} delete pod ${pods}`,
          )
        : endingIn(
            'Restore its rights or its way to the API server, or correct the Corefile. Do not replace the pods before that, since new ones may get no names at all. Read why with',
            command`kubectl -n ${namespace} logs ${pods[0]}`,
          )),
    });
  },
};

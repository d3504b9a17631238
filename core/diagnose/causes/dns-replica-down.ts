import { distinct, groupBy, least } from '../../basics/collections.ts';
import { list, share } from '../../basics/words.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { echoProbe } from '../../kinds/echo.ts';
import { isNoReply } from '../../probes/fault.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Cause, pending, present } from '../cause.ts';
import { gotNoReply, replicasBehind } from '../travel.ts';
import {
  anyWorks,
  type Check,
  dnsFailures,
  type Failure,
  getsThrough,
  lookupFailures,
  plannedDns,
  type View,
} from '../view.ts';
import { faults, tally } from '../words.ts';

const ASKERS_EXAMINED = 4;

interface Suspect {
  failures: Failure<DnsProbe>[];
  first: Failure<DnsProbe>;
  answersAnyone: Check;
  nodeReachable: Check;
}

function examine(view: View, failures: Failure<DnsProbe>[], first: Failure<DnsProbe>): Suspect {
  const replica = first.probe.server;
  const beside = memberAt(view.topology, replica.node, 'pod');
  // Those that still succeed come first: one of them is enough to clear the replica.
  const askers = plannedDns(view, 'cluster')
    .filter(({ probe }) => probe.server.address === replica.address && probe.transport === 'udp')
    .toSorted((a, b) => a.failures - b.failures)
    .slice(0, ASKERS_EXAMINED)
    .map(({ probe }) => probe);
  const { question } = view.topology.dns;
  const probes = distinct([...askers, beside && question && dnsProbe(beside, replica, question)]);
  const remote = failures.filter(({ probe }) => probe.node !== replica.node).slice(0, ASKERS_EXAMINED);
  return {
    failures,
    first,
    answersAnyone: anyWorks(probes.map((probe) => getsThrough(view, probe, first))),
    nodeReachable: anyWorks(
      remote.map((failure) => getsThrough(view, beside?.echo && echoProbe(failure.probe, beside.echo, 'udp'), failure)),
    ),
  };
}

function lostThrough(view: View, suspects: Suspect[]): Failure[] {
  const addresses = new Set(suspects.map(({ first }) => first.probe.server.address));
  if (addresses.size === 0) return [];
  return lookupFailures(view).filter(
    (failure) =>
      gotNoReply(failure) && replicasBehind(view, failure.probe).some(({ address }) => addresses.has(address)),
  );
}

export const dnsReplicaDown: Cause = {
  code: 'dns-replica-down',
  holdRounds: 1,
  diagnose(view) {
    const unanswered = dnsFailures(view, 'cluster').filter(
      ({ probe, last }) => probe.server.role === 'replica' && probe.transport === 'udp' && isNoReply(last.fault),
    );
    const examined = [...groupBy(unanswered, ({ probe }) => probe.server.address).values()]
      .flatMap((failures) => {
        const first = failures.find(({ series }) => series.failures > 1);
        return first ? [examine(view, failures, first)] : [];
      })
      .filter(({ answersAnyone, nodeReachable }) => answersAnyone !== 'works' && nodeReachable !== 'fails');
    // One that is still in doubt does not hold up the others.
    const inDoubt = examined.filter((each) => each.answersAnyone === 'unknown' || each.nodeReachable === 'unknown');
    const suspects = examined.filter((each) => !inDoubt.includes(each));
    const waiting = pending(lostThrough(view, inDoubt));
    if (suspects.length === 0) return [waiting];

    const replicas = suspects.map(({ first }) => first.probe.server);
    const { service, replicas: all } = view.topology.dns;
    const verb = replicas.length === 1 ? 'is Ready but answers' : 'are Ready but answer';
    return [
      waiting,
      present(lostThrough(view, suspects), {
        severity: 'critical',
        nodes: distinct(replicas.map(({ node }) => node)).sort(),
        summary: `DNS ${list(replicas.map(server))} ${verb} nobody, so ${share(replicas.length / all.length)} cluster DNS lookups fail.`,
        evidence: suspects.flatMap(({ failures, first, nodeReachable }) => [
          `${server(first.probe.server)}, asked from ${list(failures.map(({ probe }) => probe.node))}: ${tally(
            failures.map(({ series }) => series),
            least(failures.map(({ since }) => since)),
          )} (${faults(failures)})`,
          nodeReachable === 'works'
            ? `another pod on ${first.probe.server.node} answers the same nodes`
            : 'no other pod on its node could be tried from afar, so the fault may be that of the node',
        ]),
        fix: `Replace it: kubectl -n ${service?.namespace} delete pod ${replicas
          .map(({ pod }) => pod ?? '')
          .slice(0, 5)
          .join(' ')}. If the new pod is deaf too, look for a firewall rule or NetworkPolicy on its DNS port.`,
      }),
    ];
  },
};

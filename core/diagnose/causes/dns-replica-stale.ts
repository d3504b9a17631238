import { distinct, groupBy } from '../../basics/collections.ts';
import { isUnder } from '../../basics/names.ts';
import { duration, list } from '../../basics/words.ts';
import type { Sample } from '../../evidence/series.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { recordsOf } from '../../probes/answer.ts';
import { faultWords, isNoReply } from '../../probes/fault.ts';
import type { DnsProbe, DnsServer } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { type Cause, pending, present } from '../cause.ts';
import { replicasBehind } from '../travel.ts';
import { type Check, dnsFailures, type Failure, lookupFailures, type View } from '../view.ts';

const NAMES_EXAMINED = 4;
const REPLICAS_ASKED = 8;

interface Reply {
  probe: DnsProbe;
  check: Check;
  last?: Sample;
}

/** Puts a question that got a wrong answer to each replica. */
function askEach(view: View, failures: Failure<DnsProbe>[], first: Failure<DnsProbe>): Reply[] {
  const { purpose, name, type, expected, changedAt } = first.probe;
  const own = new Map(
    failures.filter(({ probe }) => probe.server.role === 'replica').map(({ probe }) => [probe.server.address, probe]),
  );
  return view.topology.dns.replicas
    .toSorted((a, b) => +own.has(b.address) - +own.has(a.address))
    .slice(0, REPLICAS_ASKED)
    .map(
      (replica) =>
        own.get(replica.address) ?? dnsProbe(first.probe, replica, { purpose, name, type, expected, changedAt }),
    )
    .map((probe) => ({ probe, check: view.check(probe, first), last: view.peek(probe)?.samples.at(-1) }))
    .filter(({ last }) => !isNoReply(last?.fault));
}

/** Where all replicas agree against the API, a rewrite rule may be why. Not so for a change since they started. */
function missedAChange({ inventory }: View, { probe, last }: Reply): boolean {
  const startedAt = inventory.dnsPods.find(({ name }) => name === probe.server.pod)?.createdAt;
  if (probe.purpose === 'cluster') return last?.fault === 'servfail';
  return startedAt !== undefined && (probe.changedAt ?? 0) > startedAt;
}

function describe({ now }: View, { probe, last }: Reply): string {
  const got =
    last?.fault === 'wrong-answer' ? list(recordsOf(last.answer, probe.type)) : faultWords(last?.fault ?? 'timeout');
  const age = probe.changedAt ? `, since ${duration(now - probe.changedAt)} ago` : '';
  return `${server(probe.server)} gives ${got} for ${probe.name}; the API has ${list(probe.expected ?? [])}${age}`;
}

export const dnsReplicaStale: Cause = {
  code: 'dns-replica-stale',
  holdRounds: 1,
  diagnose(view) {
    const wrong = [...dnsFailures(view, 'cluster'), ...dnsFailures(view, 'service')].filter(
      ({ probe, last }) => last.answer && !isNoReply(last.fault) && probe.transport === 'udp',
    );
    const questions = [
      ...groupBy(
        wrong.toSorted((a, b) => b.series.failures - a.series.failures),
        ({ probe }) => `${probe.type} ${probe.name}`,
      ).values(),
    ]
      .slice(0, NAMES_EXAMINED)
      .flatMap((failures) =>
        failures[0] && failures[0].series.failures > 1 ? [askEach(view, failures, failures[0])] : [],
      );
    const decided = questions.filter((replies) => !replies.some(({ check }) => check === 'unknown'));
    const stale = decided.flatMap((replies) => {
      const someIsRight = replies.some(({ check }) => check === 'works');
      return replies.filter((reply) => reply.check === 'fails' && (someIsRight || missedAChange(view, reply)));
    });

    const domain = view.topology.dns.domain ?? '';
    const answeredBy = (fits: (replica: DnsServer) => boolean): Failure[] =>
      lookupFailures(view).filter(({ probe, last }) => {
        const asked = probe.kind === 'dns' ? probe.name : (last.host?.pod?.name ?? '');
        return isUnder(asked, domain) && !isNoReply(last.fault) && replicasBehind(view, probe).some(fits);
      });
    if (stale.length === 0) return decided.length < questions.length ? [pending(answeredBy(() => true))] : [];

    const replicas = [...new Map(stale.map(({ probe }) => [probe.server.address, probe.server])).values()];
    const names = distinct(stale.map(({ probe }) => probe.name)).sort();
    const failsOutright = stale.some(({ probe }) => probe.purpose === 'cluster');
    const right = decided.flat().filter(({ check }) => check === 'works');
    return [
      present(
        answeredBy(({ address }) => replicas.some((each) => each.address === address)),
        {
          severity: 'critical',
          nodes: distinct(replicas.map(({ node }) => node)).sort(),
          names,
          summary: `DNS ${list(replicas.map(server))} ${replicas.length === 1 ? 'is' : 'are'} out of step with the Kubernetes API, so lookups of ${failsOutright ? 'cluster names fail' : `${list(names)} go wrong`} there.`,
          evidence: distinct([
            ...stale.slice(0, 6).map((reply) => describe(view, reply)),
            right.length > 0
              ? `answered rightly by ${list(right.map(({ probe }) => server(probe.server)))}`
              : undefined,
          ]),
          fix: `Read its log for errors in reaching the API server, then replace it: kubectl -n ${view.topology.dns.service?.namespace} delete pod ${replicas
            .slice(0, 5)
            .map(({ pod }) => pod ?? '')
            .join(' ')}.`,
        },
      ),
    ];
  },
};

import { list } from '../../basics/words.ts';
import type { Statement } from '../../cluster/statement.ts';
import { FAILURES_TO_CONFIRM, type Sample } from '../../evidence/series.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { RCODE, recordsOf } from '../../probes/answer.ts';
import { isNoReply } from '../../probes/fault.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { onceConfirmed } from '../by-node.ts';
import { awaited, type Cause, pending, present } from '../cause.ts';
import { otherNameOnSamePath } from '../travel.ts';
import { allWork, type Check, dnsFailures, type Failure, plannedDns, unanswered, type View } from '../view.ts';
import { faults, tallyOf } from '../words.ts';

const PATHS_EXAMINED = 6;
const SERVFAIL_CACHED_MS = 5000;
// A name with no address of either kind is looked at again this often.
const RECHECK_ROUNDS = 3;

const twinOf = (probe: DnsProbe): DnsProbe =>
  dnsProbe(probe, probe.server, { purpose: probe.purpose, name: probe.name, type: 'A' });

function typeAWorks(view: View, failure: Failure<DnsProbe>): Check {
  const { probe } = failure;
  const { question } = view.topology.dns;
  if (probe.purpose === 'aaaa') {
    const control = question && dnsProbe(probe, probe.server, question);
    const check = view.check(control, failure);
    // On a path that drops every other query, one kind is sometimes lost many times in a row by chance.
    const lost = (control && view.peek(control)?.samples.filter(({ fault }) => isNoReply(fault))) ?? [];
    return check === 'works' && isNoReply(failure.last.fault) && lost.length > 1 ? 'unknown' : check;
  }
  // The A record may come from a cache, while the upstream is gone for both.
  return allWork([twinOf(probe), otherNameOnSamePath(view, probe)].map((control) => view.check(control, failure)));
}

const isDenial = ({ answer }: Sample): boolean => answer?.rcode === RCODE.nxdomain;

/** Where upstreams disagree on a name, its AAAA query is denied and its A query answered by chance. */
function isDeniedAsSuch(view: View, probe: DnsProbe): boolean {
  const direct = plannedDns(view, 'upstream').filter((each) => each.probe.name === probe.name);
  const runs = [...direct.flatMap(({ samples }) => samples.slice(-1)), ...(view.peek(twinOf(probe))?.samples ?? [])];
  return runs.some(isDenial);
}

/** The outside name need not exist, so its denial is no failure. It is wrong only beside an A record. */
function wronglyDenied(view: View): { probe: DnsProbe; lasting: boolean }[] {
  return plannedDns(view, 'aaaa-outside').flatMap(({ probe, samples }) => {
    const denials = samples.slice(samples.findLastIndex((sample) => !isDenial(sample)) + 1);
    const [first] = denials;
    if (!first) return [];
    const runsOfA = view.peek(twinOf(probe))?.samples ?? [];
    const typeA = runsOfA.at(-1);
    const hasAddress = recordsOf(typeA?.answer, 'A').length > 0;
    if (!typeA || hasAddress || view.now - typeA.at > RECHECK_ROUNDS * view.settings.roundMs) view.look(twinOf(probe));
    if ((typeA && !hasAddress) || isDeniedAsSuch(view, probe)) return [];
    view.look(probe);
    const answered = runsOfA.filter(({ at, fault }) => at > first.at && !fault);
    return [{ probe, lasting: Math.min(denials.length, answered.length) >= FAILURES_TO_CONFIRM }];
  });
}

function statement(probes: DnsProbe[], got: string, tally: string): Statement {
  const kinds = list(probes.map(({ purpose }) => (purpose === 'aaaa' ? 'cluster' : 'outside')).sort());
  const slow = got === 'no reply' ? ' and take 10 to 15 s under glibc and Go' : '';
  return {
    severity: 'warning',
    summary: `For ${kinds} names, A queries work but AAAA queries get ${got}, so lookups fail under musl (Alpine)${slow}.`,
    evidence: [
      `AAAA for ${list(probes.map(({ name }) => name))} via ${list(probes.map((probe) => server(probe.server)))}, from ${list(probes.map(({ node }) => node))}: ${tally}`,
      'A for the same names is answered on the same paths',
    ],
    fix: `A name with no IPv6 address must get an empty NOERROR. Look for a template or filter rule for AAAA in the Corefile${kinds.includes('cluster') ? '' : ', and at the upstream resolver and any firewall before it'}.`,
  };
}

export const aaaaMishandled: Cause = {
  code: 'aaaa-mishandled',
  holdRounds: 1,
  diagnose(view) {
    const failures = [...dnsFailures(view, 'aaaa-outside'), ...dnsFailures(view, 'aaaa')];
    const checked = failures
      .filter(({ series }) => series.failures > 1)
      .sort((a, b) => b.series.failures - a.series.failures)
      .slice(0, PATHS_EXAMINED)
      .map((failure) => ({ failure, check: onceConfirmed(failure, typeAWorks(view, failure)) }));
    const having = (wanted: Check): Failure<DnsProbe>[] =>
      checked.filter(({ check }) => check === wanted).map(({ failure }) => failure);
    const proven = having('works');
    const suspected = [...proven, ...having('unknown')];
    const silentInside = suspected.some(({ probe, last }) => probe.purpose === 'aaaa' && isNoReply(last.fault));
    const claims = suspected.length > 0 ? [...failures, ...(silentInside ? unanswered(view, 'paired') : [])] : [];
    if (proven.length > 0) {
      const got = proven.some(({ last }) => isNoReply(last.fault)) ? 'no reply' : faults(proven);
      const cachedForMs = proven.some(({ last }) => last.fault === 'servfail') ? SERVFAIL_CACHED_MS : 0;
      const probes = proven.map(({ probe }) => probe);
      return [present(claims, { ...statement(probes, got, `${tallyOf(proven)} (${faults(proven)})`), cachedForMs })];
    }

    const denied = wronglyDenied(view);
    const lasting = denied.filter((each) => each.lasting).map(({ probe }) => probe);
    if (lasting.length > 0)
      return [
        present(claims, statement(lasting, 'NXDOMAIN', `NXDOMAIN at least ${FAILURES_TO_CONFIRM} times in a row`)),
      ];
    return [denied.length > 0 ? awaited(claims) : pending(claims)];
  },
};

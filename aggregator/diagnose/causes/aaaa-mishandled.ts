import { distinct } from '../../collections.ts';
import { isNoReply, RCODE, recordsOf } from '../../evidence/series.ts';
import { type DnsProbe, dnsProbe } from '../../plan/probe.ts';
import { onceConfirmed } from '../by-node.ts';
import { type Cause, excusedForGood, pending, present } from '../cause.ts';
import { otherNameOnSamePath } from '../travel.ts';
import { allWork, type Check, dnsFailures, type Failure, unanswered, type View } from '../view.ts';
import { faults, list, server, tallyOf } from '../words.ts';

const PATHS_EXAMINED = 6;
const SERVFAIL_CACHED_MS = 5000;

/** Whether the same name has an A record on the same path. */
function typeAWorks(view: View, failure: Failure<DnsProbe>): Check | 'no-such-name' {
  const { probe, last } = failure;
  const { question } = view.topology.dns;
  if (probe.purpose === 'aaaa') return view.check(question && dnsProbe(probe, probe.server, question), failure);
  const twin = dnsProbe(probe, probe.server, { purpose: probe.purpose, name: probe.name, type: 'A' });
  const known = view.peek(twin)?.samples.at(-1)?.answer;
  const check = view.check(twin, failure);
  if (last.fault === 'nxdomain')
    return known && (known.rcode === RCODE.nxdomain || recordsOf(known, 'A').length === 0) ? 'no-such-name' : check;
  // The A record may come from a cache, while the upstream is gone for both.
  return allWork([
    known?.rcode === RCODE.nxdomain ? 'works' : check,
    view.check(otherNameOnSamePath(view, probe), failure),
  ]);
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
      .map((failure) => ({ failure, check: typeAWorks(view, failure) }));
    const having = (wanted: Check): Failure<DnsProbe>[] =>
      checked
        .filter(({ failure, check }) => check !== 'no-such-name' && onceConfirmed(failure, check) === wanted)
        .map(({ failure }) => failure);
    const absent = checked.filter(({ check }) => check === 'no-such-name').map(({ failure }) => failure);
    const verdicts = excusedForGood(absent, {
      check: 'AAAA for outside names',
      reason: 'The name that is tried has no address.',
      names: distinct(absent.map(({ probe }) => probe.name)),
    });

    const proven = having('works');
    const suspected = [...proven, ...having('unknown')];
    if (suspected.length === 0) return verdicts;
    const silentInside = suspected.some(({ probe, last }) => probe.purpose === 'aaaa' && isNoReply(last.fault));
    const claims = [
      ...failures.filter((failure) => !absent.includes(failure)),
      ...(silentInside ? unanswered(view, 'paired') : []),
    ];
    if (proven.length === 0) return [...verdicts, pending(claims)];

    const silent = proven.some(({ last }) => isNoReply(last.fault));
    const kinds = list(proven.map(({ probe }) => (probe.purpose === 'aaaa' ? 'cluster' : 'outside')).sort());
    return [
      ...verdicts,
      present(claims, {
        severity: 'warning',
        cachedForMs: proven.some(({ last }) => last.fault === 'servfail') ? SERVFAIL_CACHED_MS : 0,
        summary: `For ${kinds} names, A queries work but AAAA queries get ${silent ? 'no reply' : faults(proven)}, so lookups fail under musl (Alpine)${silent ? ' and take 10 to 15 s under glibc and Go' : ''}.`,
        evidence: [
          `AAAA for ${list(proven.map(({ probe }) => probe.name))} via ${list(proven.map(({ probe }) => server(probe.server)))}, from ${list(proven.map(({ probe }) => probe.node))}: ${tallyOf(proven)} (${faults(proven)})`,
          'A for the same names is answered on the same paths',
        ],
        fix: `A name with no IPv6 address must get an empty NOERROR. Look for a template or filter rule for AAAA in the Corefile${kinds.includes('cluster') ? '' : ', and at the upstream resolver and any firewall before it'}.`,
      }),
    ];
  },
};

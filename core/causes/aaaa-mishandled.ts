import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { type DnsProbe, isNoReply, server } from '../kinds/index.ts';
import type { Failure, Holds, Scene } from '../readings/index.ts';
import { allHold, awaited, bad, good, isBad, pending, present, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, otherNameOnSamePath } from '../reasoning/index.ts';

const PATHS_EXAMINED = 6;
const SERVFAIL_CACHED_MS = 5000;

function typeAWorks(scene: Scene, failure: Failure<DnsProbe>): Holds {
  const { probe } = failure;
  if (probe.purpose === 'aaaa') return good(read.losslessControl(scene, clusterNameOnSamePath(scene, probe), failure));
  // The A record may come from a cache while the upstream is gone for both types, so an uncached name is tried too.
  const controls = [read.twinOf(probe), otherNameOnSamePath(scene, probe)];
  return allHold(...controls.map((control) => good(read.control(scene, control, failure))));
}

function tell(paths: { probe: DnsProbe }[], got: string, line: string): Statement {
  const each = (pick: (probe: DnsProbe) => string): string[] => paths.map(({ probe }) => pick(probe));
  const kinds = list(each(({ purpose }) => (purpose === 'aaaa' ? 'cluster' : 'outside')).sort());
  const slow = got === 'no reply' ? ' and take 10 to 15 s under glibc and Go' : '';
  return {
    severity: 'warning',
    summary: `For ${kinds} names, A queries work but AAAA queries get ${got}, so lookups fail under musl (Alpine)${slow}.`,
    evidence: [
      `AAAA for ${list(each(({ name }) => name))} via ${list(each((probe) => server(probe.server)))}, from ${list(each(({ node }) => node))}: ${line}`,
      'A for the same names is answered on the same paths',
    ],
    fix: `A name with no IPv6 address must get an empty NOERROR. Look for a template or filter rule for AAAA in the Corefile${kinds.includes('cluster') ? '' : ', and at the upstream resolver and any firewall before it'}.`,
  };
}

export const aaaaMishandled: Cause = {
  code: 'aaaa-mishandled',
  after: ['dns-replica-stale', 'dns-upstream-timeout'],
  perFamily: true,
  diagnose(scene) {
    const failures = [...read.dnsFailures(scene, 'aaaa-outside'), ...read.dnsFailures(scene, 'aaaa')];
    const suspected = read
      .suspects(failures, PATHS_EXAMINED)
      .map((failure) => ({ failure, holds: allHold(bad(failure), typeAWorks(scene, failure)) }))
      .filter(({ holds }) => holds !== 'no');
    const isSilentInside = suspected.some(
      ({ failure }) => failure.probe.purpose === 'aaaa' && isNoReply(failure.fault),
    );
    const claims = suspected[0] ? [...failures, ...(isSilentInside ? read.unanswered(scene, 'paired') : [])] : [];
    const proven = suspected.flatMap(({ failure, holds }) => (holds === 'yes' ? failure : []));
    if (proven.length > 0) {
      const got = proven.some(({ fault }) => isNoReply(fault)) ? 'no reply' : read.faults(proven);
      const cachedForMs = proven.some(({ fault }) => fault === 'servfail') ? SERVFAIL_CACHED_MS : 0;
      return present(claims, { ...tell(proven, got, read.lineOf(proven)), cachedForMs });
    }
    const denials = read.aaaaDenials(scene);
    const denied = denials.filter(isBad);
    if (denied[0]) return present(claims, tell(denied, 'NXDOMAIN', denied[0].line()));
    return denials.length > 0 ? awaited(claims) : pending(claims);
  },
};

import { distinct, groupBy } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { type LookupProbe, RCODE } from '../kinds/index.ts';
import { awaited, type Failure, impossible, isBad, isUnknown, present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { comparableUpstreams } from '../topology/upstreams.ts';

const HOSTS_EXAMINED = 4;
const QUOTED = 6;

/** The name that a probe asks cluster DNS for. */
function nameOf(probe: LookupProbe): string | undefined {
  if (probe.kind === 'dns') return probe.purpose === 'upstream' ? undefined : probe.name;
  return probe.kind === 'host' ? probe.host.name : probe.target.host;
}

export const dnsUpstreamInconsistent: Cause = {
  code: 'dns-upstream-inconsistent',
  after: ['dns-upstream-timeout', 'host-resolver-broken', 'aaaa-mishandled'],
  // A new record takes a moment to reach every server.
  holdRounds: 3,
  diagnose(scene) {
    const silent = read.dnsFailures(scene, 'upstream');
    const reason = `No usable answer from ${list(silent.map(({ probe }) => probe.server.address))} when a host asks it directly.`;
    const verdicts = impossible(silent, { check: 'whether the upstreams agree', reason });
    const upstreams = comparableUpstreams(scene);
    if (!upstreams) return verdicts;

    // An ingress host is put to the upstreams only once cluster DNS has denied it, so that no new denial is cached.
    const denied = groupBy(
      read.failuresOf(scene, 'host').filter(({ host }) => host?.pod?.rcode === RCODE.nxdomain),
      ({ probe }) => probe.host.name,
    );

    const hosts = distinct([...read.hostsUnderComparison(scene), ...denied.keys()]).slice(0, HOSTS_EXAMINED);
    const planned = read.queries(scene, 'upstream').map(({ name }) => name);
    const names = distinct([...planned, ...hosts.filter(upstreams.share)]);
    const readings = names.map((name) => read.agreement(scene, upstreams, name, denied.get(name)?.[0]));
    const failuresFor = (some: read.Agreement[]): Failure[] =>
      read.lookupFailures(scene).filter(({ probe }) => some.some(({ name }) => name === nameOf(probe)));
    if (readings.some(isUnknown)) verdicts.push(...awaited(failuresFor(readings.filter(isUnknown))));
    const splits = readings.filter(isBad);
    if (splits.length === 0) return verdicts;

    const affected = splits.map(({ name }) => name).sort();
    const found = present(failuresFor(splits), {
      severity: 'warning',
      names: affected,
      summary: `Cluster DNS's upstreams disagree on whether ${list(affected)} ${affected.length === 1 ? 'exists' : 'exist'}. It picks one at random, so lookups fail now and then.`,
      evidence: splits.slice(0, QUOTED).map((split) => split.line()),
      fix: `List only resolvers that see the same names: take ${list(splits.flatMap(({ deniedAt }) => deniedAt))} out of the Corefile or the nodes' resolv.conf, or forward the private zone in a block of its own.`,
    });
    return [...verdicts, ...found];
  },
};

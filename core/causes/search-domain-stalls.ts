import { isUnder } from '../basics/names.ts';
import { type DnsProbe, isUnresolved } from '../kinds/index.ts';
import type { Scene, Verdict } from '../readings/index.ts';
import { allHold, anyHolds, awaited, bad, good, isBad, judge, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, otherNameOnSamePath } from '../reasoning/index.ts';
import { dropSuffixFix, type FailingSuffix, failingSuffixes, whoSearches } from '../reasoning/suffixes.ts';
import { isStandalone } from '../topology/standalone.ts';

function judgeSuffix(scene: Scene, { suffix, failures, first }: FailingSuffix): Verdict[] {
  // A replica that has lost the API fails its own zone, which is no fault of a search domain.
  const inCluster = !isStandalone(scene.topology) && isUnder(suffix, scene.topology.dns.domain ?? '');
  const controlOf = inCluster ? clusterNameOnSamePath : otherNameOnSamePath;
  const paths = failures
    .filter(read.isRepeated)
    .map((failure) => ({ failure, other: read.control(scene, controlOf(scene, failure.probe), failure) }));
  const holds = anyHolds(paths.map(({ failure, other }) => allHold(bad(failure), good(other))));
  if (holds === 'no') return [];

  const underSuffix = ({ candidates = [] }: DnsProbe): boolean => candidates.some((name) => isUnder(name, suffix));
  const hosts = read
    .failuresOf(scene, 'host')
    .filter(({ probe, host, fault }) => isUnder(host?.pod?.name || probe.host.name, suffix) && isUnresolved(fault));
  const absent = read.dnsFailures(scene, 'absent').filter(({ probe }) => probe.name === suffix);
  const claims = [...failures, ...absent, ...hosts, ...read.stalledNodeNames(scene, underSuffix)];
  const calls = claims.filter(({ probe }) => probe.kind === 'kubelet-dial');
  const kubeletsFail = calls.some(isBad);
  const verdicts = judge(holds, claims, () => {
    const others = paths.map(({ other }) => other);
    const costs = read.usualCosts(scene, first, suffix);
    return {
      severity: kubeletsFail || costs.some(read.failsForAll) ? 'critical' : 'warning',
      subject: suffix,
      names: [suffix],
      summary: `Names under the search domain ${suffix} get no usable answer (${read.faults(failures)}), so lookups that pass through it are slow, and fail under musl.`,
      evidence: [
        `a random name under ${suffix}: ${read.tally(failures, first)}`,
        `other names, same paths: ${read.tally(others, first)}`,
        whoSearches(scene, suffix),
        ...costs.map(read.describeCost),
        ...(kubeletsFail
          ? [
              `the API server's calls to kubelets fail too, ${scene.inventory.noHostAgents ? 'perhaps because' : 'as'} it looks their names up there`,
            ]
          : []),
      ],
      fix: inCluster
        ? "This is cluster DNS's own zone. Look in the Corefile for a fallthrough, autopath or template line that keeps it from answering NXDOMAIN, and read the DNS pods' log."
        : `Repair the servers or the forwarding for ${suffix}, or ${dropSuffixFix(scene, suffix)}.`,
    };
  });
  // The severity depends on the API server's calls, which take longer to fail.
  return holds === 'yes' && calls.length > 0 && !kubeletsFail ? [...awaited(), ...verdicts] : verdicts;
}

export const searchDomainStalls: Cause = {
  code: 'search-domain-stalls',
  after: [
    'dns-replica-down',
    'dns-upstream-timeout',
    'host-resolver-broken',
    'dns-upstream-inconsistent',
    'dns-api-disconnected',
  ],
  diagnose: (scene) => failingSuffixes(scene, isUnresolved).flatMap((failing) => judgeSuffix(scene, failing)),
};

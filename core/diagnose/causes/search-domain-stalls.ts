import { isUnder } from '../../basics/names.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { isUnresolved } from '../../probes/fault.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { awaited, type Cause, pending, present, type Verdict } from '../cause.ts';
import { describeCost, failsForAll, usualCosts } from '../lookup-cost.ts';
import { stalledNodeNames } from '../node-names.ts';
import { dropSuffixFix, failingSuffixes, whoSearches } from '../suffixes.ts';
import { otherNameOnSamePath } from '../travel.ts';
import { anyWorks, failuresOf } from '../view.ts';
import { faults, tally } from '../words.ts';

export const searchDomainStalls: Cause = {
  code: 'search-domain-stalls',
  holdRounds: 1,
  diagnose(view) {
    return failingSuffixes(view, ({ last }) => isUnresolved(last.fault)).flatMap(
      ({ suffix, failures, first }): Verdict[] => {
        const lasting = failures.filter(({ series }) => series.failures > 1);
        const checks = lasting.map((failure) => {
          const { question } = view.topology.dns;
          // A replica that has lost the API fails its own zone, which is no fault of a search domain.
          const inCluster = !isStandalone(view.topology) && isUnder(suffix, view.topology.dns.domain ?? '');
          const control = inCluster
            ? question && dnsProbe(failure.probe, failure.probe.server, question)
            : otherNameOnSamePath(view, failure.probe);
          const check = view.check(control, failure);
          return check === 'works' && !failure.confirmed ? 'unknown' : check;
        });
        const control = anyWorks(checks);
        if (control === 'fails' || control === 'untested') return [];

        const underSuffix = ({ candidates = [] }: DnsProbe): boolean =>
          candidates.some((name) => isUnder(name, suffix));
        const hosts = failuresOf(view, 'host').filter(
          ({ probe, last }) => isUnder(last.host?.pod?.name || probe.host.name, suffix) && isUnresolved(last.fault),
        );
        const claims = [...failures, ...hosts, ...stalledNodeNames(view, underSuffix)];
        if (control === 'unknown') return [pending(claims)];

        const costs = usualCosts(view, first.probe.node, { suffix, sample: first.last });
        const kubeletsFail = claims.some(({ probe, confirmed }) => probe.kind === 'kubelet-dial' && confirmed);
        const controls = lasting.map(({ probe }) => otherNameOnSamePath(view, probe));
        // The severity turns on those calls, which take longer to fail.
        const mayWorsen = !kubeletsFail && claims.some(({ probe }) => probe.kind === 'kubelet-dial');
        return [
          ...(mayWorsen ? [awaited()] : []),
          present(claims, {
            severity: kubeletsFail || costs.some(failsForAll) ? 'critical' : 'warning',
            subject: suffix,
            names: [suffix],
            summary: `Names under the search domain ${suffix} get no usable answer (${faults(failures)}), so lookups that pass through it are slow, and fail under musl.`,
            evidence: [
              `a random name under ${suffix}: ${tally(
                failures.map(({ series }) => series),
                first.since,
              )}`,
              `other names, same paths: ${tally(
                controls.map((probe) => probe && view.peek(probe)),
                first.since,
              )}`,
              whoSearches(view, suffix),
              ...costs.map(describeCost),
              ...(kubeletsFail
                ? ["the API server's calls to kubelets fail too, as it looks their names up there"]
                : []),
            ],
            fix: `Repair the servers or the forwarding for ${suffix}, or ${dropSuffixFix(view, suffix)}.`,
          }),
        ];
      },
    );
  },
};

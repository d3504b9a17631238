import type { Expectation, Scenario } from '../scenario.ts';
import { FAULTY, placements } from './common.ts';

/** For a failure that is partial, or must outwait a cache. */
const SLOW_LIMIT_SECONDS = 90;

function staged(name: string, expected: Expectation, limitSeconds = 30): Scenario {
  return { name, fault: name, expect: [expected], limitSeconds, allAgentsReport: true };
}

/** A replica's own fault, away from the aggregator and beside it. */
function atReplica(scenario: Scenario): Scenario[] {
  return [
    { ...scenario, faultyNode: 'with-dns' },
    { ...scenario, name: `${scenario.name}-at-aggregator`, faultyNode: 'with-dns', aggregatorOnFaultyNode: true },
  ];
}

export const DNS_IN_DEPTH: Scenario[] = [
  staged('dns-wrong-selector', { code: 'dns-no-endpoints', nodes: [], severity: 'critical' }),
  staged('dns-forwarding-loop', { code: 'dns-no-endpoints', nodes: [], severity: 'critical' }),
  ...atReplica({
    ...staged(
      'dns-replica-stale',
      { code: 'dns-replica-stale', nodes: FAULTY, names: ['cart.shop.svc.cluster.local'] },
      SLOW_LIMIT_SECONDS,
    ),
    repairs: true,
  }),
  ...atReplica(staged('dns-replica-throttled', { code: 'dns-slow', nodes: FAULTY }, SLOW_LIMIT_SECONDS)),
  ...placements(staged('dns-path-congested', { code: 'dns-slow', nodes: FAULTY }, SLOW_LIMIT_SECONDS)),
  staged('upstream-congested', { code: 'dns-slow', nodes: [], names: ['192.168.77.1'] }, SLOW_LIMIT_SECONDS),
  ...placements(staged('dns-tcp-blocked', { code: 'dns-tcp-blocked', nodes: FAULTY })),
  staged('upstreams-disagree', { code: 'dns-upstream-inconsistent', nodes: [] }, SLOW_LIMIT_SECONDS),
  staged('aaaa-nxdomain', { code: 'aaaa-mishandled', nodes: [] }),
  staged('aaaa-upstream-servfail', { code: 'aaaa-mishandled', nodes: [] }),
  staged('aaaa-upstream-silent', { code: 'aaaa-mishandled', nodes: [] }),
  ...placements(staged('host-resolver-blocked', { code: 'host-resolver-broken', nodes: FAULTY })),
];

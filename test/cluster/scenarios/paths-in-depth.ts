import type { Expectation, Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, placements } from './common.ts';

/** Partial loss takes many samples to prove. */
const LOSS_LIMIT_SECONDS = 90;

const critical = (code: string, nodes = FAULTY): Expectation => ({ code, nodes, severity: 'critical' });
const LOSS: Expectation = { code: 'packet-loss', nodes: FAULTY, severity: 'warning' };

function scenario(name: string, expect: Expectation[], rest: Partial<Scenario> = {}): Scenario {
  return { name, fault: name, expect, allAgentsReport: true, ...rest };
}

export const PATHS_IN_DEPTH: Scenario[] = [
  ...placements(scenario('pod-route-missing', [critical('pod-route-missing')], { fault: 'routes-missing' })),
  ...placements(scenario('forwarding-off', [critical('forwarding-off')])),
  scenario('forwarding-off-everywhere', [critical('forwarding-off', EVERY_NODE)]),
  ...placements(scenario('mtu-blackhole', [critical('mtu-blackhole')])),
  ...placements(scenario('packet-loss', [LOSS], { limitSeconds: LOSS_LIMIT_SECONDS })),
  scenario('packet-loss-overlay', [LOSS], { faultyNode: 'with-dns', limitSeconds: LOSS_LIMIT_SECONDS }),
  ...placements(scenario('pod-cidr-conflict', [critical('pod-cidr-conflict', ['faulty', 'peer'])])),
  ...placements(scenario('conntrack-full', [critical('conntrack-full')])),
  scenario('packet-loss-and-upstream-silent', [LOSS, { code: 'dns-upstream-timeout' }], {
    faultyNode: 'without-dns',
    limitSeconds: LOSS_LIMIT_SECONDS,
  }),
  scenario('mtu-blackhole-and-replica-deaf', [critical('mtu-blackhole'), { code: 'dns-replica-down', nodes: FAULTY }], {
    faultyNode: 'with-dns',
  }),
];

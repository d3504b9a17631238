// The ways in which platforms set up DNS.
import { judgeProfile } from '../judge-profile.ts';
import type { Expectation, Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, SILENCE_SECONDS } from './common.ts';

function nodeDns(name: string, address: string): Scenario {
  const expect: Expectation[] = [{ code: 'node-dns-down', severity: 'critical', nodes: EVERY_NODE, names: [address] }];
  const judge = judgeProfile([
    { run: 'outage', expect },
    { run: 'cut_overlay', expect: [{ code: 'overlay-broken', nodes: FAULTY }] },
    { run: 'silence_upstream', expect: [{ code: 'dns-upstream-timeout', nodes: [] }] },
  ]);
  return { name, fault: name, expect, judge };
}

const staged = (name: string, expect: Expectation[], more: Partial<Scenario> = {}): Scenario => ({
  name,
  fault: name,
  expect,
  allAgentsReport: true,
  ...more,
});

const HARMLESS = { holdSeconds: SILENCE_SECONDS, failsProbes: true };

export const PLATFORMS_DNS: Scenario[] = [
  nodeDns('node-dns-service-address', '10.96.0.10'),
  nodeDns('node-dns-link-local', '169.254.20.10'),
  staged('air-gap', [{ code: 'dns-forwards-nothing', severity: 'info' }], HARMLESS),
  staged('forward-removed', [{ code: 'dns-config-broken', severity: 'critical' }]),
  staged('bare-names-fail', [{ code: 'node-name-unresolvable', severity: 'info', nodes: EVERY_NODE }], HARMLESS),
  staged('loopback-hosts', [], { bySweep: {} }),
];

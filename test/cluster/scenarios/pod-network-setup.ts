import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY } from './common.ts';

/** Faults from public reports, in how the pod network is set up on a node. */
export const POD_NETWORK_SETUP: Scenario[] = [
  {
    name: 'tunnel-mac-changed',
    fault: 'tunnel-mac-changed',
    expect: [{ code: 'overlay-broken', nodes: FAULTY, severity: 'critical' }],
    allAgentsReport: true,
  },
  {
    name: 'pod-addresses-leaked',
    fault: 'pod-addresses-leaked',
    expect: [{ code: 'pod-network-setup-failing', nodes: FAULTY, severity: 'warning' }],
    limitSeconds: 90,
    repairs: true,
  },
  {
    name: 'bridge-address-stale',
    fault: 'bridge-address-stale',
    expect: [{ code: 'pod-network-setup-failing', nodes: FAULTY, severity: 'warning' }],
    limitSeconds: 90,
  },
  {
    name: 'pod-traffic-masqueraded',
    fault: 'pod-traffic-masqueraded',
    expect: [{ code: 'pod-source-rewritten', nodes: FAULTY, severity: 'warning' }],
  },
  {
    name: 'pod-range-covers-resolver',
    fault: 'pod-range-covers-resolver',
    expect: [{ code: 'pod-egress-blocked', nodes: EVERY_NODE, severity: 'critical' }],
  },
  {
    name: 'forward-rejected',
    fault: 'forward-rejected',
    expect: [{ code: 'forwarding-off', nodes: FAULTY, severity: 'critical' }],
  },
];

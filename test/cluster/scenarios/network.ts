import type { Expectation, Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, SILENCE_SECONDS } from './common.ts';

const OVERLAY_CUT: Expectation[] = [{ code: 'overlay-broken', nodes: FAULTY, severity: 'critical' }];

export const NETWORK: Scenario[] = [
  {
    name: 'overlay-cut',
    fault: 'overlay-cut',
    faultyNode: 'with-dns',
    expect: OVERLAY_CUT,
    allAgentsReport: true,
    ci: true,
  },
  {
    name: 'overlay-cut-flannel',
    fault: 'overlay-cut-flannel',
    expect: OVERLAY_CUT,
    fixSays:
      /^flannel's VXLAN needs UDP 8472 into node(\d) \(192\.168\.77\.1\1\)\. .* on node\1, kube-system\/kube-flannel-ds-\w+, is Ready\.$/,
    triesCommands: true,
  },
  {
    name: 'overlay-cut-flannel-apart',
    fault: 'overlay-cut-flannel-apart',
    expect: OVERLAY_CUT,
    fixSays: /^flannel's VXLAN needs UDP 8472 into node.* 3 of flannel's 3 pods are Ready\./,
    triesCommands: true,
  },
  {
    name: 'overlay-cut-at-aggregator',
    fault: 'overlay-cut',
    faultyNode: 'without-dns',
    aggregatorOnFaultyNode: true,
    commandRoute: 'port-forward',
    expect: OVERLAY_CUT,
    allAgentsReport: true,
  },
  { name: 'overlay-cut-ports-closed', fault: 'overlay-cut-ports-closed', faultyNode: 'with-dns', expect: OVERLAY_CUT },
  {
    name: 'overlay-cut-everywhere',
    fault: 'overlay-cut-everywhere',
    expect: [{ code: 'overlay-broken', nodes: EVERY_NODE, severity: 'critical' }],
    allAgentsReport: true,
  },
  {
    name: 'overlay-cut-pair',
    fault: 'overlay-cut-pair',
    faultyNode: 'with-dns',
    expect: [{ code: 'overlay-broken', nodes: ['faulty', 'peer'] }],
    allAgentsReport: true,
  },
  {
    name: 'node-path-blocked',
    fault: 'node-path-blocked',
    faultyNode: 'with-dns',
    expect: [{ code: 'node-path-blocked', nodes: FAULTY }],
  },
  {
    name: 'host-ports-closed',
    fault: 'host-ports-closed',
    expect: [{ code: 'host-port-closed', severity: 'info' }],
    holdSeconds: SILENCE_SECONDS,
    allAgentsReport: true,
  },
];

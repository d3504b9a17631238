import type { Expectation, Rollout, Scenario } from './scenario.ts';

const FAULTY = ['faulty'];
const EVERY_NODE = ['faulty', 'peer', 'bystander'];
const SEARCH_DOMAIN = ['corp.test'];
const OVERLAY_CUT: Expectation[] = [{ code: 'overlay-broken', nodes: FAULTY, severity: 'critical' }];

/** Longer than the 30 s within which a wrong finding would open. */
const SILENCE_SECONDS = 40;

const rollouts = (dnsAtSeconds: number, agentsAtSeconds: number): Rollout[] => [
  { atSeconds: dnsAtSeconds, namespace: 'kube-system', workload: 'deployment/coredns' },
  { atSeconds: agentsAtSeconds, namespace: 'whydns', workload: 'daemonset/whydns-agent-pod' },
  { atSeconds: agentsAtSeconds, namespace: 'whydns', workload: 'daemonset/whydns-agent-host' },
];

export const SCENARIOS: Scenario[] = [
  { name: 'install', installs: true, expect: [], allAgentsReport: true, ci: true },
  { name: 'ndots-overhead', expect: [{ code: 'ndots-overhead', severity: 'info' }], ci: true },

  {
    name: 'overlay-cut',
    fault: 'overlay-cut',
    faultyNode: 'with-dns',
    expect: OVERLAY_CUT,
    allAgentsReport: true,
    ci: true,
  },
  {
    name: 'overlay-cut-at-aggregator',
    fault: 'overlay-cut',
    faultyNode: 'without-dns',
    aggregatorOnFaultyNode: true,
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

  {
    name: 'dns-replica-down',
    fault: 'dns-replica-deaf',
    faultyNode: 'with-dns',
    expect: [{ code: 'dns-replica-down', nodes: FAULTY }],
    allAgentsReport: true,
  },
  {
    name: 'dns-scaled-to-zero',
    fault: 'dns-scaled-to-zero',
    expect: [{ code: 'dns-no-endpoints', severity: 'critical' }],
    allAgentsReport: true,
  },
  {
    name: 'upstream-silent',
    fault: 'upstream-silent',
    expect: [{ code: 'dns-upstream-timeout' }],
    allAgentsReport: true,
    ci: true,
  },
  {
    name: 'upstream-cut-one-replica',
    fault: 'upstream-cut-one-replica',
    faultyNode: 'with-dns',
    expect: [{ code: 'dns-upstream-timeout' }],
  },

  {
    name: 'search-domain-silent',
    fault: 'search-domain-silent',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-servfail',
    fault: 'search-domain-servfail',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-refused',
    fault: 'search-domain-refused',
    expect: [{ code: 'search-domain-stalls', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-domain-wildcard',
    fault: 'search-domain-wildcard',
    expect: [{ code: 'search-domain-wildcard', names: SEARCH_DOMAIN }],
    ci: true,
  },
  {
    name: 'search-domain-nodata',
    fault: 'search-domain-nodata',
    expect: [{ code: 'search-domain-nodata', names: SEARCH_DOMAIN }],
  },
  {
    name: 'search-list-too-long',
    fault: 'search-list-too-long',
    expect: [{ code: 'search-list-invalid', nodes: FAULTY }],
  },
  {
    name: 'search-list-lone-dot',
    fault: 'search-list-lone-dot',
    expect: [{ code: 'search-list-invalid', nodes: FAULTY }],
  },

  {
    name: 'node-name-missing',
    fault: 'node-name-missing',
    expect: [{ code: 'node-name-unresolvable', nodes: FAULTY, severity: 'critical' }],
    ci: true,
  },
  {
    name: 'node-name-wrong-address',
    fault: 'node-name-wrong-address',
    expect: [{ code: 'node-name-wrong-address', nodes: FAULTY, severity: 'critical' }],
  },
  {
    name: 'node-name-unused',
    fault: 'node-name-unused',
    expect: [{ code: 'node-name-unresolvable', nodes: FAULTY, severity: 'info' }],
    holdSeconds: SILENCE_SECONDS,
  },

  {
    name: 'agent-missing',
    fault: 'agent-image-missing',
    expect: [{ code: 'agent-missing', nodes: FAULTY, severity: 'warning' }],
    sweepFirst: true,
    // Two minutes of grace, then the usual limit.
    limitSeconds: 150,
  },
  {
    name: 'probe-port-blocked',
    fault: 'probe-port-blocked',
    expect: [{ code: 'probe-blocked', nodes: EVERY_NODE, severity: 'warning' }],
    allAgentsReport: true,
  },
  {
    name: 'probe-default-deny',
    fault: 'probe-default-deny',
    expect: [{ code: 'probe-blocked', nodes: EVERY_NODE, severity: 'warning' }],
    allAgentsReport: true,
  },
  {
    name: 'unexplained-failure',
    fault: 'service-name-rewritten',
    expect: [{ code: 'unexplained-failure', names: ['web.lab.svc.cluster.local'] }],
  },

  { name: 'quiet', expect: [], holdSeconds: 600, rollouts: rollouts(120, 300), allAgentsReport: true },
  {
    name: 'quiet-short',
    expect: [],
    holdSeconds: 90,
    rollouts: rollouts(5, 25),
    allAgentsReport: true,
    ci: true,
    shortForm: true,
  },
];

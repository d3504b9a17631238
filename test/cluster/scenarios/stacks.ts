// What must hold on every kind of cluster, tried on the IPv6-only lab and with kube-proxy in nftables mode.
import type { Stack } from '../lab.ts';
import type { Scenario } from '../scenario.ts';
import { FAULTY, SILENCE_SECONDS } from './common.ts';

const HEALTHY: Scenario = { name: 'healthy', expect: [], holdSeconds: SILENCE_SECONDS };
const CUT: Scenario = {
  name: 'overlay-cut',
  fault: 'overlay-cut',
  faultyNode: 'with-dns',
  expect: [{ code: 'overlay-broken', nodes: FAULTY }],
};
const DEAD_UPSTREAM: Scenario = {
  name: 'upstream-silent',
  fault: 'upstream-silent',
  expect: [{ code: 'dns-upstream-timeout' }],
};

const on = (stack: Stack, scenarios: Scenario[]): Scenario[] =>
  scenarios.map((scenario) => ({ ...scenario, name: `${stack}-${scenario.name}`, stack, allAgentsReport: true }));

export const OTHER_STACKS: Scenario[] = [
  ...on('ipv6', [
    HEALTHY,
    CUT,
    { ...DEAD_UPSTREAM, commandRoute: 'proxy' },
    // The agents on other nodes can then reach the aggregator only through the relay.
    {
      ...CUT,
      name: 'overlay-cut-at-aggregator',
      faultyNode: 'without-dns',
      aggregatorOnFaultyNode: true,
      commandRoute: 'port-forward',
    },
    {
      name: 'bridge-netfilter-off',
      fault: 'bridge-netfilter-off',
      faultyNode: 'without-dns',
      expect: [{ code: 'bridge-netfilter-off', nodes: FAULTY, severity: 'warning' }],
    },
    {
      name: 'node-name-missing',
      fault: 'node-name-missing',
      expect: [{ code: 'node-name-unresolvable', nodes: FAULTY, severity: 'critical' }],
    },
    { name: 'healthy-hosts', fault: 'ipv6-healthy-hosts', expect: [], bySweep: {} },
    {
      name: 'ingress-port-closed',
      fault: 'ipv6-ingress-port-closed',
      expect: [{ code: 'ingress-unreachable', names: ['www.example.com'], severity: 'warning', scope: 'tenant' }],
      bySweep: {},
      repairs: true,
    },
  ]),
  ...on('nftables', [
    HEALTHY,
    CUT,
    DEAD_UPSTREAM,
    {
      name: 'service-rules-gone',
      fault: 'nftables-service-rules-gone',
      expect: [{ code: 'service-proxy-broken', nodes: FAULTY }],
    },
  ]),
];

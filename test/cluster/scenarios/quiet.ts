import type { Rollout, Scenario } from '../scenario.ts';

const rollouts = (dnsAtSeconds: number, agentsAtSeconds: number): Rollout[] => [
  { atSeconds: dnsAtSeconds, namespace: 'kube-system', workload: 'deployment/coredns' },
  { atSeconds: agentsAtSeconds, namespace: 'whydns', workload: 'daemonset/whydns-agent-pod' },
  { atSeconds: agentsAtSeconds, namespace: 'whydns', workload: 'daemonset/whydns-agent-host' },
];

export const QUIET: Scenario[] = [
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

import type { Statement } from '../cluster/statement.ts';

export const POD_TRAFFIC_BLOCKED = 'pod-traffic-blocked';

/** For packets that fail from a pod, while the same ones pass from the agent beside it. */
export function blockedInPod(namespace: string, pod: string, what: string, evidence: string[]): Statement {
  return {
    severity: 'warning',
    subject: `${namespace}/${pod}`,
    tenant: { namespace },
    summary: `The pod ${namespace}/${pod} cannot reach ${what}, though whydns's agent on its node can.`,
    evidence,
    fix: `Look for what applies to this pod alone: a network plugin's own policy, a mesh sidecar, a security group for pods, or a firewall rule or route in the pod's network namespace. If you find none, delete the pod, so that its replacement gets a new network.`,
  };
}

// What an install without host agents, or without Roles outside its namespace, cannot see.
import type { Restrictions } from '../cluster/inventory.ts';
import type { NotChecked } from '../cluster/statement.ts';

type Gap = Pick<NotChecked, 'check' | 'reason'>;

const WITHOUT_HOST_AGENTS: Gap[] = [
  {
    check: 'the host network',
    reason:
      "whydns is installed without host agents. It does not see the paths between hosts, the nodes' routes and kernel settings, or kube-proxy's health.",
  },
  {
    check: "the nodes' resolvers",
    reason:
      'whydns is installed without host agents. It does not look up node names, compare upstreams, or tell whether pods alone cannot reach an upstream.',
  },
];

const WITHOUT_SYSTEM_ROLES: Gap[] = [
  {
    check: "cluster DNS's pods and Corefile",
    reason:
      'whydns is installed without a Role to read them. It does not see why a DNS pod fails, mistakes in the Corefile, or forwarded zones.',
  },
  {
    check: "the nodes' Leases",
    reason:
      'whydns is installed without a Role to read them. It may take longer to tell a cut-off node from a dead one.',
  },
];

export function leftOutBy({ noHostAgents, noSystemRoles }: Restrictions): Gap[] {
  return [...(noHostAgents ? WITHOUT_HOST_AGENTS : []), ...(noSystemRoles ? WITHOUT_SYSTEM_ROLES : [])];
}

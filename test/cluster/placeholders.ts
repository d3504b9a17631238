// What a reader would put in place of a runbook's words in capitals, on the IPv4 lab.

import { NODES, pods } from './lab.ts';
import type { Finding } from './report.ts';

const addressOf = (node: string) => `192.168.77.1${node.at(-1)}`;

export async function placeholdersFor(finding: Finding, faulty: string) {
  const node = finding.nodes.find((each) => NODES.includes(each)) ?? faulty;
  const other = NODES.find((each) => each !== node) as string;
  const [agents, replicas] = await Promise.all([
    pods('whydns', 'app.kubernetes.io/component=agent-pod'),
    pods('kube-system', 'k8s-app=kube-dns'),
  ]);
  const agentOn = (name: string) => agents.find(({ spec }) => spec.nodeName === name);
  const replica = replicas.find(({ spec }) => spec.nodeName === node) ?? replicas[0];
  const object = (kind: string) => finding.objects?.find((each) => each.kind === kind)?.name;
  const [name] = finding.names;
  const otherPod = agentOn(other)?.status.podIP;
  return {
    NODE: node,
    NODE_IP: addressOf(node),
    AFFECTED_NODE_IP: addressOf(node),
    OTHER_NODE: other,
    OTHER_NODE_IP: addressOf(other),
    AGENT_POD: agentOn(node)?.metadata.name,
    AGENT_POD_IP: agentOn(node)?.status.podIP,
    AGENT_POD_IP_ON_OTHER_NODE: otherPod,
    POD_IP_ON_OTHER_NODE: otherPod,
    UNREACHABLE_POD_IP: otherPod,
    DNS_POD: replica?.metadata.name,
    DNS_POD_IP: replica?.status.podIP,
    DNS_POD_IP_ON_OTHER_NODE: replicas.find(({ spec }) => spec.nodeName !== node)?.status.podIP,
    DNS_SERVICE_IP: '10.96.0.10',
    API_SERVICE_IP: '10.96.0.1',
    API_SERVER_IP: '192.168.77.10',
    API_SERVER_PORT: '6443',
    UPSTREAM_IP: '192.168.77.1',
    NAME_SERVER: '192.168.77.1',
    SEARCH_DOMAIN: 'corp.test',
    REPORTED_SIZE_MINUS_28: '1200',
    POD_MTU_MINUS_28: '1422',
    ZONE: name?.split('.').slice(-2).join('.'),
    INGRESS_HOST: finding.scope === 'tenant' ? name : undefined,
    INGRESS_IP: '192.168.77.2',
    TOKEN: 'token',
    NAMESPACE: finding.namespace,
    INGRESS: object('Ingress'),
    CERTIFICATE: object('Certificate'),
    CHALLENGE: object('Challenge'),
  };
}

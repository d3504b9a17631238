import { AGGREGATOR, aggregatorPod, forgetAggregator } from './api.ts';
import { kubectl, NODES, pods, rolledOut } from './lab.ts';
import type { Expectation, Scenario } from './scenario.ts';

export type Roles = Record<'faulty' | 'peer' | 'bystander', string>;

/** Cordons the other nodes for a moment, which unlike a node selector leaves the manifest as it was applied. */
async function moveAggregator(node: string): Promise<void> {
  const others = NODES.filter((other) => other !== node);
  await kubectl('cordon', ...others);
  try {
    await kubectl('-n', 'whydns', 'delete', 'pods', '-l', AGGREGATOR);
    await rolledOut('whydns', 'deployment/whydns-aggregator');
  } finally {
    forgetAggregator();
    await kubectl('uncordon', ...others);
  }
}

/** Gives each node its role, and moves the aggregator only if no node fits as things are. */
export async function place({ faultyNode, aggregatorOnFaultyNode = false }: Scenario): Promise<Roles> {
  const dnsNodes = (await pods('kube-system', 'k8s-app=kube-dns')).map((pod) => pod.spec.nodeName);
  const aggregatorNode = (await aggregatorPod()).spec.nodeName;
  const candidates = NODES.filter((node) => !faultyNode || dnsNodes.includes(node) === (faultyNode === 'with-dns'));
  const fitting = candidates.find((node) => (node === aggregatorNode) === aggregatorOnFaultyNode);

  const faulty = fitting ?? candidates[0];
  const others = NODES.filter((node) => node !== faulty);
  // The peer has a replica where it can, so that a fault between two nodes is the same from run to run.
  const peer = others.find((node) => dnsNodes.includes(node)) ?? others[0];
  const bystander = others.find((node) => node !== peer);
  if (!faulty || !peer || !bystander) throw new Error(`no node is ${faultyNode}: DNS runs on ${dnsNodes.join(', ')}`);

  if (!fitting) await moveAggregator(aggregatorOnFaultyNode ? faulty : bystander);
  return { faulty, peer, bystander };
}

export function withNodeNames(expect: Expectation[], roles: Record<string, string>): Expectation[] {
  return expect.map((wanted) =>
    wanted.nodes ? { ...wanted, nodes: wanted.nodes.map((role) => roles[role] ?? role).sort() } : wanted,
  );
}

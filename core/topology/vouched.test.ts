import { expect, test } from 'vitest';
import { INVENTORY, uidOf } from '../../demo/cluster/inventory.ts';
import { AGENTS } from '../../demo/cluster/layout.ts';
import { buildTopology } from './topology.ts';
import { sharedUpstream } from './upstreams.ts';
import { nodesWithLoneResolver } from './vouched.ts';

/** Each of `resolvers` is what the host agent of node1, node2 and so on reports. */
function cluster(target, ...resolvers) {
  const dnsPods = INVENTORY.dnsPods.map((pod) => ({ ...pod, corefile: `.:53 {\n forward . ${target}\n}` }));
  const inventory = { ...INVENTORY, dnsPods };
  const states = AGENTS.map((pod) => {
    const { node, network } = pod;
    const resolvConf = `nameserver ${network === 'host' ? resolvers[Number(node.at(-1)) - 1] : '10.96.0.10'}\n`;
    return { node, network, podUid: uidOf(pod), reporting: true, facts: { resolvConf, echoPort: 9853 } };
  });
  return { inventory, topology: buildTopology(inventory, states) };
}

test('a resolver that two nodes name may be asked by any agent', () => {
  const known = cluster('/etc/resolv.conf', '192.0.2.1', '192.0.2.2', '192.0.2.2');
  expect(sharedUpstream(known)?.address).toBe('192.0.2.2');
  expect(nodesWithLoneResolver(known)).toEqual(['node1']);
});

test('where each node has its own, only an address in the Corefile may be', () => {
  const own = ['192.0.2.1', '192.0.2.2', '127.0.0.53'];
  expect(sharedUpstream(cluster('/etc/resolv.conf', ...own))).toBeUndefined();
  expect(nodesWithLoneResolver(cluster('/etc/resolv.conf', ...own))).toEqual(['node1', 'node2']);
  expect(sharedUpstream(cluster('192.0.2.9', ...own))?.address).toBe('192.0.2.9');
});

// Cuts that look alike: a firewall's forward policy, a tunnel's address, and an aggregator that hears nobody.
import { expect, test } from 'vitest';
import { around, everywhere, hostPortsClosed, overlayCut, underlayCut } from './faults.ts';
import { forwardingOff, forwardPolicyDrops, tunnelsUse } from './faults-in-depth.ts';
import { all, forms } from './forms.ts';
import { sample, slowTest } from './sample.ts';
import { play } from './scenario.ts';

forms('forwarding-off', 'critical', [
  ['a forward policy on a node with a replica', forwardPolicyDrops('n2'), ['n2']],
  ['a forward policy on a plain node', forwardPolicyDrops('n3'), ['n3']],
  ["a forward policy on the aggregator's node", forwardPolicyDrops('n1'), ['n1']],
  ['a forward policy on one of two nodes', forwardPolicyDrops('n2'), ['n2'], { nodes: 2 }],
  ['a forward policy on two of 12 nodes', forwardPolicyDrops('n2', 'n7'), ['n2', 'n7'], { nodes: 12 }],
  ['a forward policy on every node', forwardPolicyDrops(...all(3)), all(3)],
  ['a forward policy in both families', forwardPolicyDrops('n2'), ['n2'], { families: ['IPv4', 'IPv6'] }],
]);

slowTest('a node with forwarding off and one with a firewall each get their own fix', async () => {
  const faults = [forwardingOff('n5'), forwardPolicyDrops('n2')];
  const { findings } = await play({ nodes: 8, faults, expect: [{ code: 'forwarding-off', nodes: ['n2', 'n5'] }] });
  expect(findings[0].summary).toContain('IP forwarding is off on n5, and a firewall on n2 drops');
  expect(findings[0].fix).toMatch(/"sysctl .*" as root on n5.*"iptables .*" as root on n2/);
});

slowTest('a cut overlay beside a blocked API is no forward policy', async () => {
  const noApi = { filter: ({ from, to }) => from.node === 'n3' && from.network === 'pod' && to.role === 'api-server' };
  const expected = [{ code: 'overlay-broken', nodes: ['n3'] }];
  await play({ nodes: 3, faults: [overlayCut(around('n3')), noApi], expect: expected });
});

test.each(
  sample([
    ['node-path-blocked', 3, [underlayCut(everywhere)]],
    ['node-path-blocked', 12, [underlayCut(everywhere)]],
    ['overlay-broken', 3, [overlayCut(everywhere), hostPortsClosed]],
    ['overlay-broken', 12, [overlayCut(everywhere), hostPortsClosed]],
  ]),
)("%s on all of %i nodes is not blamed on the aggregator's alone", async (code, nodes, faults) => {
  const { findings } = await play({ nodes, faults, expect: [{ code, nodes: all(nodes) }] });
  expect(findings[0].summary).toContain('may be there or on every node');
});

const second = (node) => `172.20.0.${node.slice(1)}`;

test.each(
  sample([
    ['shared', () => '10.0.2.15', everywhere, 'the tunnels on n1, n2 and n3 share the address 10.0.2.15'],
    ['wrong', (node, own) => (node === 'n3' ? '172.17.0.1' : own), around('n3'), 'on n3 uses 172.17.0.1 and not'],
    ['off the second network', (node, own) => (node === 'n3' ? own : second(node)), around('n3'), 'a second network'],
    ['on a second network', second, around('n3'), undefined],
    ['on a second network, and all are cut', second, everywhere, undefined],
    ['wrong on a working node', (node, own) => (node === 'n2' ? '172.17.0.1' : own), around('n3'), undefined],
  ]),
)("a tunnel's address that is %s", async (_, addressOf, path, says) => {
  const staged = { nodes: 3, given: [tunnelsUse(addressOf)], faults: [overlayCut(path)] };
  const { findings } = await play({ ...staged, expect: [{ code: 'overlay-broken' }] });
  if (says) expect(findings[0].summary).toContain(says);
  else expect(findings[0].summary).not.toContain('annotations');
});

import { expect, test } from 'vitest';
import { PORTS } from './cluster.ts';
import * as event from './events.ts';
import { hostPortsClosed } from './faults.ts';
import { checksumOffload } from './faults-in-depth.ts';
import { sample } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const HARMLESS = [
  ['one lost echo', 30, [event.losePackets(1, ({ port }) => port === PORTS.echo)]],
  ['one lost query', 30, [event.losePackets(1, ({ port }) => port === PORTS.dns)]],
  ['closed host ports', 45, [hostPortsClosed]],
  ['a DNS rollout', 45, [event.dnsRollout]],
  ['a rollout of the only replica', 45, [event.dnsRollout], { replicas: ['n2'] }],
  ['an agent rollout', 45, [event.agentRollout]],
  ['0.1% loss on 40 nodes', 90, [], { nodes: 40 }],
  ['both rollouts on 12 nodes', 60, [event.agentRollout, event.dnsRollout], { nodes: 12 }],
  ['a node that dies', 150, [event.nodeGoesDown('n3')]],
  ['a node that dies with a replica', 75, [event.nodeGoesDown('n2')]],
  ['one of two nodes that dies', 75, [event.nodeGoesDown('n2')], { nodes: 2 }],
  ['two of 12 nodes that die', 75, [event.nodeGoesDown('n2'), event.nodeGoesDown('n7')], { nodes: 12 }],
  ['a reboot too quick for NotReady', 75, [event.nodeGoesDown('n2', 30_000)]],
  ['a slow reboot', 110, [event.nodeGoesDown('n2', 70_000)]],
  ['a node that joins', 90, [event.nodeJoins('n4', 60_000)]],
  ['a paused pod agent', 75, [event.agentPauses('n2', 'pod', 45_000)]],
  ['a paused host agent', 75, [event.agentPauses('n1', 'host', 45_000)]],
  ['a changed Service and a new one', 75, [event.serviceChanges('web1'), event.serviceChanges('new')]],
  ['a custom cluster domain', 20, [], { domain: 'k8s.corp.example' }],
  ['a cache on each node, through a DNS rollout', 30, [event.dnsRollout], { nodeCache: 'in-front' }],
  ['no DNS Service', 20, [], { nodeCache: 'instead' }],
  ['replicas on port 5353', 20, [], { dnsPort: 5353 }],
  ['native routing', 20, [], { nativeRouting: true }],
  ['autopath', 20, [], { autopath: true }],
  ['two upstreams that agree', 20, [], { twoUpstreams: true }],
  ['IPv6 only', 20, [], { families: ['IPv6'] }],
  ['dual-stack, through a DNS rollout', 30, [event.dnsRollout], { families: ['IPv6', 'IPv4'] }],
  ['Windows nodes', 20, [], { windowsNodes: 2 }],
  ['agents of an older version', 20, [], { oldAgents: true }],
  [
    'no kube-proxy, and no Services for hosts',
    45,
    [],
    { given: [{ proxy: ({ network }) => (network === 'host' ? 'dropped' : undefined) }] },
  ],
  [
    'hosts that reach only their own pods',
    45,
    [],
    { given: [checksumOffload('n2', 'n3'), { overlay: ({ from, to }) => from.network !== to.network }] },
  ],
  ['an outage of three seconds', 45, [event.outage(3000)]],
];

test.each(sample(HARMLESS, 5))('%s raises nothing above info', async (_, seconds, events, layout = {}) => {
  const model = await healthyModel({ nodes: 3, loss: 0.001, ...layout });
  for (const each of events) model.stage(each);
  await watch(model, []).hold('quiet', seconds);
  await watch(model, []).until('healthy again', 10, exactly([]));
});

test('a healthy cluster is told only the cost of ndots, and all of it is checked', async () => {
  const report = await watch(await healthyModel({ nodes: 3 }), []).hold('quiet', 15, exactly([]));
  expect(report.findings.map(({ code, severity }) => [code, severity])).toEqual([['ndots-overhead', 'info']]);
  expect(report.notChecked).toEqual([]);
});

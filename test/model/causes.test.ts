import { expect, test } from 'vitest';
import { SEARCH_DOMAIN, UPSTREAM } from './cluster.ts';
import * as fault from './faults.ts';
import { around, between, everywhere, hostPortsClosed, into, overlayCut, underlayCut } from './faults.ts';
import { all, forms } from './forms.ts';
import { slowTest } from './sample.ts';
import { play } from './scenario.ts';

const EDGE_POOL = all(12).filter((_, index) => index % 4 === 3);
const names = [SEARCH_DOMAIN];

forms('overlay-broken', 'critical', [
  ['a plain node', overlayCut(around('n3')), ['n3']],
  ['a node with a replica', overlayCut(around('n2')), ['n2']],
  ["the aggregator's node", overlayCut(around('n3')), ['n3'], { aggregator: 'n3' }],
  ['the node with the aggregator and the only replica', overlayCut(around('n1')), ['n1'], { replicas: ['n1'] }],
  ['one pair', overlayCut(between('n2', 'n3')), ['n2', 'n3']],
  ['one direction', overlayCut(into('n2')), ['n2']],
  ['every node', overlayCut(everywhere), all(3)],
  ['two nodes, of which either may be at fault', overlayCut(around('n2')), all(2), { nodes: 2 }],
  ['a labelled group', overlayCut(around(...EDGE_POOL)), EDGE_POOL, { nodes: 12 }],
  ['one of 40 nodes', overlayCut(around('n2')), ['n2'], { nodes: 40 }],
  ['all of 40 nodes', overlayCut(everywhere), all(40), { nodes: 40 }],
  ['host ports closed', overlayCut(around('n2')), ['n2'], { given: [hostPortsClosed] }],
  ["host ports closed, the aggregator's node", overlayCut(around('n1')), all(3), { given: [hostPortsClosed] }],
]);

forms('node-path-blocked', 'critical', [
  ['a plain node', underlayCut(around('n3')), ['n3']],
  ['a node with a replica', underlayCut(around('n2')), ['n2']],
  ["the aggregator's node", underlayCut(around('n1')), all(3)],
  ['one pair', underlayCut(between('n2', 'n3')), ['n2', 'n3']],
  ['one direction, from the API server too', underlayCut(into('n3')), ['n3']],
  ['two nodes', underlayCut(around('n2')), all(2), { nodes: 2 }],
  ['a labelled group', underlayCut(around(...EDGE_POOL)), EDGE_POOL, { nodes: 12 }],
  ['one of 40 nodes', underlayCut(around('n2')), ['n2'], { nodes: 40 }],
  ['host ports closed', underlayCut(around('n3')), ['n3'], { given: [hostPortsClosed] }],
]);

forms('probe-blocked', 'warning', [
  ['the echo port', fault.echoPortBlocked, all(3)],
  ['the echo port on 12 nodes', fault.echoPortBlocked, all(12), { nodes: 12 }],
  ['default deny', fault.defaultDeny, all(3)],
  ['default deny on 12 nodes', fault.defaultDeny, all(12), { nodes: 12 }],
]);

forms('dns-replica-down', 'critical', [
  ['one of two', fault.replicaDeaf('n2'), ['n2']],
  ['both', fault.replicaDeaf('n1', 'n2'), all(2)],
  ['the only one, on two nodes', fault.replicaDeaf('n1'), ['n1'], { nodes: 2, replicas: ['n1'] }],
  ['one of five on 40 nodes', fault.replicaDeaf('n4'), ['n4'], { nodes: 40, replicas: all(5) }],
]);

forms('dns-no-endpoints', 'critical', [['scaled to zero', fault.dnsScaledToZero, []]]);

forms('dns-upstream-timeout', 'critical', [
  ['silent', fault.upstreamAnswers('silence'), { nodes: [], names: [UPSTREAM] }],
  ['SERVFAIL', fault.upstreamAnswers('servfail'), { nodes: [], names: [UPSTREAM] }],
  ['REFUSED, on two nodes', fault.upstreamAnswers('refused'), [], { nodes: 2 }],
  ['silent, on 40 nodes', fault.upstreamAnswers('silence'), [], { nodes: 40 }],
  ['from one replica', fault.upstreamCutFromReplica('n2'), ['n2']],
]);

forms('search-domain-stalls', undefined, [
  ['silent', fault.zoneAnswers('silence'), { names }],
  ['SERVFAIL', fault.zoneAnswers('servfail'), { names }],
  ['REFUSED, on 12 nodes', fault.zoneAnswers('refused'), { names }, { nodes: 12 }],
  ['in an air gap', fault.zoneAnswers('silence'), { names }, { settings: { outsideName: null } }],
]);

forms('search-domain-wildcard', 'critical', [['an address', fault.wildcard(['203.0.113.7']), { names }]]);
forms('search-domain-nodata', 'warning', [['an empty answer', fault.wildcard([]), { names }]]);

const LONG_LIST = all(6).map((label) => `${label}${'x'.repeat(40)}.test`);
forms('search-list-invalid', 'warning', [
  ['a lone dot', fault.searchList('n3', [SEARCH_DOMAIN, '.']), ['n3']],
  ['too long', fault.searchList('n3', [SEARCH_DOMAIN, ...LONG_LIST]), ['n3']],
]);

forms('node-name-unresolvable', 'critical', [
  ['one node', fault.nodeRecord('nxdomain', 'n3'), ['n3']],
  ['both of two nodes', fault.nodeRecord('nxdomain', ...all(2)), all(2), { nodes: 2 }],
  ['one of 40 nodes', fault.nodeRecord('nxdomain', 'n7'), ['n7'], { nodes: 40 }],
]);
forms('node-name-unresolvable', 'info', [
  ['unused', fault.nodeRecord('nxdomain', 'n3'), ['n3'], { dialsByAddress: true }],
]);

forms('node-name-wrong-address', 'critical', [['one node', fault.nodeRecord(['203.0.113.7'], 'n3'), ['n3']]]);
forms('node-name-wrong-address', 'info', [
  ['unused', fault.nodeRecord(['203.0.113.7'], 'n3'), ['n3'], { dialsByAddress: true }],
]);

forms('agent-missing', 'warning', [
  ['a pod agent, after its grace', fault.agentCannotStart('n3', 'pod'), ['n3'], { openSeconds: 150 }],
  ["the host agent on the aggregator's node", fault.agentCannotStart('n1', 'host'), ['n1'], { openSeconds: 150 }],
]);

const WEB = 'web1.shop.svc.cluster.local';
forms('unexplained-failure', 'warning', [
  ['a rewritten Service name', fault.replicasAnswer(WEB, ['203.0.113.7']), { nodes: [], names: [WEB] }],
]);

test('a cut finding gives the share of lookups that fail, and the label that divides the nodes', async () => {
  const faults = [overlayCut(around('n4', 'n8'))];
  const { findings } = await play({ nodes: 8, faults, expect: [{ code: 'overlay-broken', nodes: ['n4', 'n8'] }] });
  expect(findings[0].summary).toContain('about 25% of all cluster DNS lookups');
  expect(findings[0].evidence.join()).toContain('pool=edge');
});

slowTest('two kinds of cut, at more nodes than are examined, each keep their own nodes', async () => {
  const [blocked, cut] = [['n10', 'n11', 'n38', 'n39'], all(21).slice(11)];
  await play({
    nodes: 40,
    faults: [underlayCut(around(...blocked)), overlayCut(around(...cut))],
    expect: [
      { code: 'node-path-blocked', nodes: blocked },
      { code: 'overlay-broken', nodes: cut },
    ],
    openSeconds: 60,
  });
});

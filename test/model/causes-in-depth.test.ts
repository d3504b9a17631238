import { expect } from 'vitest';
import { UPSTREAM } from './cluster.ts';
import { OUTSIDE_HOST } from './dns.ts';
import { around, everywhere, overlayCut, replicaDeaf, underlayCut, upstreamAnswers } from './faults.ts';
import * as fault from './faults-in-depth.ts';
import { all, forms } from './forms.ts';
import { slowTest } from './sample.ts';
import { play } from './scenario.ts';

const PARTIAL = { openSeconds: 90 };

const placed = (make, layout = {}) => [
  ['a plain node', make('n3'), ['n3'], layout],
  ['a node with a replica', make('n2'), ['n2'], layout],
  ["the aggregator's node", make('n3'), ['n3'], { ...layout, aggregator: 'n3' }],
];

forms('pod-route-missing', 'critical', [
  ...placed(fault.routesMissing),
  ['the route to one peer', fault.routesMissing('n3', 'n2'), ['n3']],
]);
forms('overlay-broken', 'critical', [['native routing', overlayCut(around('n3')), ['n3'], { nativeRouting: true }]]);

forms('forwarding-off', 'critical', [
  ...placed(fault.forwardingOff),
  ['one of two nodes', fault.forwardingOff('n2'), ['n2'], { nodes: 2 }],
  ['every node', fault.forwardingOff(...all(3)), all(3)],
]);

forms('mtu-blackhole', 'critical', [
  ...placed((node) => fault.mtuLimit(1300, around(node))),
  ['every node', fault.mtuLimit(1400, everywhere), all(3)],
]);

forms(
  'packet-loss',
  'warning',
  [
    ...placed((node) => fault.packetLoss(0.05, around(node))),
    ['heavy', fault.packetLoss(0.4, around('n2')), ['n2']],
    ['on the overlay only', fault.packetLoss(0.15, around('n3'), 'overlay'), ['n3']],
    ['every node', fault.packetLoss(0.1, everywhere), all(3)],
    [
      "a replica's node, which all of 60 ask",
      fault.packetLoss(0.1, around('n2')),
      ['n2'],
      { nodes: 60, replicas: all(4) },
    ],
    ['slight, where a burst may look clean', fault.packetLoss(0.03, around('n2')), ['n2'], { nodes: 12 }],
  ],
  PARTIAL,
);

forms('pod-cidr-conflict', undefined, [['overlapping ranges', fault.rangesOverlap('n2', 'n3'), ['n2', 'n3']]]);
forms('conntrack-full', 'critical', placed(fault.conntrackFull));

forms(
  'service-proxy-broken',
  'critical',
  [
    ...placed((node) => fault.proxyDrops(1, node)),
    ['a third of the flows', fault.proxyDrops(0.33, 'n2'), ['n2']],
    ['every node of eight', fault.proxyDrops(1, ...all(8)), all(8), { nodes: 8 }],
    ['behind a cache', fault.proxyDrops(1, 'n3'), ['n3'], { nodeCache: 'in-front' }],
  ],
  PARTIAL,
);

forms('bridge-netfilter-off', undefined, placed(fault.bridgeNetfilterOff), PARTIAL);
forms(
  'host-to-service-broken',
  'critical',
  [...placed(fault.checksumOffload), ['every node', fault.checksumOffload(...all(3)), all(3)]],
  PARTIAL,
);
forms('udp-flow-stale', 'warning', placed(fault.staleFlow).slice(0, 2), PARTIAL);
forms(
  'paired-query-loss',
  'warning',
  [
    ['a quarter', fault.insertRace('n3', 0.25), ['n3']],
    ['all', fault.insertRace('n2', 1), ['n2']],
  ],
  PARTIAL,
);

const names = ['fresh.shop.svc.cluster.local'];
forms(
  'dns-replica-stale',
  'critical',
  [
    ['one misses a Service', fault.replicaLosesApi('n2'), { nodes: ['n2'], names }],
    ['both miss it', fault.replicaLosesApi('n1', 'n2'), { nodes: all(2), names }],
    ['one fails all cluster names', fault.replicaUnsynced('n2'), ['n2']],
  ],
  PARTIAL,
);

forms(
  'dns-slow',
  'warning',
  [
    ...placed((node) => fault.slowPath(node, 200)),
    ['a replica', fault.slowReplica('n2', 300), ['n2']],
    ['a replica that all of 45 ask', fault.slowReplica('n1', 300), ['n1'], { nodes: 45, seed: 2, holdSeconds: 90 }],
    ['a throttled replica', fault.throttledReplica('n2', 350), ['n2']],
    ['the upstream', fault.slowUpstream(600), { nodes: [], names: [UPSTREAM] }],
  ],
  PARTIAL,
);

forms('dns-tcp-blocked', undefined, [
  ...placed((node) => fault.dnsTcpDropped(around(node))),
  [
    'one of two replicas, which all of 45 ask',
    fault.dnsTcpDropped(around('n1')),
    ['n1'],
    { nodes: 45, openSeconds: 75 },
  ],
  ['everywhere', fault.dnsTcpDropped(everywhere), all(3)],
  ['behind caches, which need it', fault.dnsTcpDropped(around('n3')), ['n3'], { nodeCache: 'in-front' }],
]);

forms(
  'dns-upstream-inconsistent',
  'warning',
  [
    [
      'one denies a name',
      fault.secondUpstreamDenies(OUTSIDE_HOST),
      { nodes: [], names: [OUTSIDE_HOST] },
      { twoUpstreams: true },
    ],
  ],
  PARTIAL,
);

forms('aaaa-mishandled', 'warning', [
  ['NXDOMAIN at the replicas', fault.replicasAnswerAaaa('nxdomain'), []],
  ['silence at the replicas', fault.replicasAnswerAaaa('silence'), []],
  ['NXDOMAIN upstream', fault.upstreamAnswersAaaa('nxdomain'), []],
  ['SERVFAIL upstream', fault.upstreamAnswersAaaa('servfail'), []],
  ['silence upstream', fault.upstreamAnswersAaaa('silence'), []],
]);

forms('kubelet-dns-mismatch', 'critical', [
  ['an unused address', fault.kubeletGives({ nameserver: '10.96.0.99' }, 'n3'), ['n3']],
  ['the upstream', fault.kubeletGives({ nameserver: UPSTREAM }, 'n2'), ['n2']],
  ['a domain', fault.kubeletGives({ domain: 'other.local' }, 'n3'), ['n3']],
  ['a domain on most nodes', fault.kubeletGives({ domain: 'other.local' }, 'n1', 'n3'), ['n1', 'n3']],
  ['a domain on every node', fault.kubeletGives({ domain: 'other.local' }, ...all(3)), all(3)],
]);

forms(
  'nodelocal-dns-broken',
  'critical',
  [
    ['silent', fault.cacheAnswers('silence', 'n3'), ['n3']],
    ['SERVFAIL on every node', fault.cacheAnswers('servfail', ...all(3)), all(3)],
  ],
  { nodeCache: 'in-front' },
);

forms('host-resolver-broken', 'critical', [
  ...placed((node) => fault.hostResolverAnswers('silence', node)).slice(0, 2),
  ['REFUSED on every node', fault.hostResolverAnswers('refused', ...all(3)), all(3), { dialsByAddress: true }],
]);

slowTest.each([
  [
    'an MTU limit and a deaf replica',
    [fault.mtuLimit(1300, around('n2')), replicaDeaf('n2')],
    ['mtu-blackhole', 'dns-replica-down'],
  ],
  [
    'loss and a deaf replica',
    [fault.packetLoss(0.05, around('n2')), replicaDeaf('n2')],
    ['packet-loss', 'dns-replica-down'],
  ],
  [
    'a cut and a dead host resolver',
    [overlayCut(around('n2')), fault.hostResolverAnswers('silence', 'n2')],
    ['overlay-broken', 'host-resolver-broken'],
  ],
])('%s on one node give two findings', async (_, faults, codes) => {
  await play({ nodes: 3, loss: 0.001, ...PARTIAL, faults, expect: codes.map((code) => ({ code, nodes: ['n2'] })) });
});

slowTest('a name that one upstream denies never passes for mishandled AAAA', async () => {
  const faults = [fault.secondUpstreamDenies(OUTSIDE_HOST)];
  const expected = [{ code: 'dns-upstream-inconsistent' }];
  await play({ nodes: 3, twoUpstreams: true, ...PARTIAL, holdSeconds: 900, faults, expect: expected });
});

slowTest('a long outage of the upstream clears in time, though hundreds of failures wait to be repeated', async () => {
  const expected = [{ code: 'dns-upstream-timeout', nodes: [] }];
  const layout = { nodes: 150, replicas: all(10), loss: 0.001 };
  await play({ ...layout, holdSeconds: 40, faults: [upstreamAnswers('silence')], expect: expected });
});

slowTest('findings give the size limit, and the rate of loss with its sample', async () => {
  const faults = [fault.mtuLimit(1337, around('n3')), upstreamAnswers('silence')];
  const sized = await play({ nodes: 3, faults, expect: [{ code: 'mtu-blackhole' }, { code: 'dns-upstream-timeout' }] });
  expect(sized.findings.find(({ code }) => code === 'mtu-blackhole').summary).toContain('over 1337 bytes');

  const lossy = await play({
    nodes: 3,
    ...PARTIAL,
    faults: [fault.packetLoss(0.1, around('n3'))],
    expect: [{ code: 'packet-loss' }],
  });
  const [, lost, runs] = /(\d+) of (\d+) lost/.exec(lossy.findings[0].evidence[0]).map(Number);
  expect(runs).toBeGreaterThanOrEqual(400);
  expect(lost / runs).toBeCloseTo(0.19, 1);
});

slowTest.each([
  ['IPv6 alone', overlayCut((packet) => packet.family === 'IPv6' && around('n2')(packet)), 'overlay-broken', ['IPv6']],
  ['IPv4 alone', overlayCut((packet) => packet.family !== 'IPv6' && around('n2')(packet)), 'overlay-broken', ['IPv4']],
  ['both', underlayCut(around('n2')), 'node-path-blocked', ['IPv4', 'IPv6']],
])('in a dual-stack cluster, a cut of %s is one finding that names the families', async (_, cut, code, families) => {
  const { findings } = await play({
    nodes: 3,
    families: ['IPv4', 'IPv6'],
    faults: [cut],
    expect: [{ code, nodes: ['n2'] }],
  });
  expect(findings[0].families).toEqual(families);
});

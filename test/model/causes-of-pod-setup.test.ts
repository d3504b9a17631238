import { expect, test } from 'vitest';
import { UPSTREAM } from './cluster.ts';
import { around, overlayCut } from './faults.ts';
import { all, forms } from './forms.ts';
import { slowTest } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const NO_ADDRESS = 'failed to allocate for range 0: no IP addresses available in range set: 10.244.3.1-10.244.3.254';
const UNKNOWN_ERROR = 'plugin type="calico" failed (add): connection is unauthorized';
const SETUP = 'pod-network-setup-failing';

/** The kubelet tries every 12 s. After 25 Events about a pod, it reports only one attempt in 25. */
const setupFails = (error, nodes, namespaces = ['shop'], most = Infinity) => ({
  stage(cluster) {
    const firstAt = cluster.clock.now();
    let isHealed = false;
    function attempt(attempts) {
      if (isHealed || attempts > most) return;
      cluster.clock.after(12_000, () => attempt(attempts + 1));
      if (attempts < 3 || (attempts > 25 && attempts % 25 !== 0)) return;
      const run = { pod: 'cart', attempts, firstAt, lastAt: cluster.clock.now(), error };
      for (const node of nodes)
        for (const namespace of namespaces) cluster.setupFailures.set(node + namespace, { ...run, node, namespace });
      cluster.changed();
    }
    attempt(1);
    return () => {
      isHealed = true;
    };
  },
});

forms(
  SETUP,
  'warning',
  [
    ['no free address on one node', setupFails(NO_ADDRESS, ['n3']), ['n3']],
    ['no free address on any node', setupFails(NO_ADDRESS, all(3)), all(3)],
    ['a stale bridge', setupFails('"cni0" already has an IP address different from 10.244.2.1/24', ['n2']), ['n2']],
    ['an unknown error in two namespaces', setupFails(UNKNOWN_ERROR, ['n2'], ['shop', 'bank']), ['n2']],
  ],
  { openSeconds: 60 },
);

test.each([
  ['a wait of 36 s for addresses', setupFails(NO_ADDRESS, ['n3'], ['shop', 'bank'], 4)],
  ['an unknown error in one namespace', setupFails(UNKNOWN_ERROR, ['n3'])],
  ["a full range of one team's second network", setupFails(`plugin type="multus" failed: ${NO_ADDRESS}`, ['n3'])],
  ['a node that is gone', setupFails(NO_ADDRESS, ['n9'])],
])('%s is no fault of the cluster', async (_, fault) => {
  const model = await healthyModel({ nodes: 3 });
  model.stage(fault);
  expect((await watch(model, []).hold('staged', 70, exactly([]))).findings.map(({ code }) => code)).not.toContain(
    SETUP,
  );
});

slowTest('a failing setup stays open while the kubelet holds back its Events', async () => {
  const wanted = [{ code: SETUP, nodes: ['n3'] }];
  const model = await healthyModel({ nodes: 3 });
  const heal = model.stage(setupFails(NO_ADDRESS, ['n3']));
  await watch(model, wanted).until('opening', 60, exactly(wanted));
  const { findings } = await watch(model, wanted).hold('throttled', 600, exactly(wanted));
  expect(findings[0].summary).toBe('New pods on n3 cannot start, because the network plugin has no free address.');
  heal();
  await watch(model, wanted).until('clearing', 400, exactly([]));
});

const addressOn = (node) => `10.250.${node.slice(1)}.0`;
const rewritesLeaving = (...nodes) => ({ seenAs: (from) => (nodes.includes(from) ? addressOn(from) : undefined) });
const rewritesArriving = (node) => ({ seenAs: (_, to) => (to === node ? addressOn(to) : undefined) });

forms('pod-source-rewritten', 'warning', [
  ['what leaves one node', rewritesLeaving('n2'), ['n2']],
  ['what arrives at one node', rewritesArriving('n3'), ['n3']],
  ['every node', rewritesLeaving(...all(3)), all(3)],
  ['one of 40 nodes', rewritesLeaving('n7'), ['n7'], { nodes: 40 }],
]);

const onNodes = (change) => ({
  stage(cluster) {
    for (const [node, { info }] of cluster.machines) Object.assign(info, change(node));
    cluster.changed();
    return () => undefined;
  },
});
const findingOf = async (code, given, fault) =>
  (await play({ nodes: 3, given, faults: [fault], expect: [{ code }] })).findings[0];

test.each([
  ['another MAC address than is announced', '02:00:00:00:00:99', /^Restart flannel on n2/],
  ['the announced MAC address', '02:00:00:00:00:02', /^Allow the overlay/],
  ['a route that uses no VXLAN device', undefined, /^Allow the overlay/],
])('the fix for a cut at a node with %s', async (_, vxlanMac, fix) => {
  const announced = onNodes((node) => ({ tunnelMacs: { IPv4: `02:00:00:00:00:0${node.slice(1)}` } }));
  const route = { prefix: '10.250.0.0/24', device: 'flannel.1', deviceIsBridge: false, vxlanMac };
  const cut = { ...overlayCut(around('n2')), kernel: (node) => (node === 'n2' ? { route } : undefined) };
  expect((await findingOf('overlay-broken', [announced], cut)).fix).toMatch(fix);
});

test.each([
  ["a node's range holds the resolver", `${UPSTREAM}/32`, /Its address lies in the range of the pods/],
  ["a node's range is in the resolver's /16", '192.0.77.0/24', /Its address seems to lie in the range/],
  ['the ranges are far from it', '10.250.0.0/24', /other traffic out of the cluster/],
])('no pod gets out, and %s', async (_, range, summary) => {
  const ranges = onNodes((node) => ({ podCidrs: node === 'n1' ? [range] : [] }));
  const podsStayIn = { upstream: ({ network }) => (network === 'pod' ? 'silence' : undefined) };
  expect((await findingOf('pod-egress-blocked', [ranges], podsStayIn)).summary).toMatch(summary);
});

test('a request that slipped through long ago does not show that packets arrive', async () => {
  const model = await healthyModel({ nodes: 3, identities: true });
  const { clock } = model.cluster;
  const strayAt = clock.now() + 8000;
  model.stage({
    ...overlayCut(around('n2')),
    kernel: () => (clock.now() > strayAt ? { arrivedAgoMs: clock.now() - strayAt } : undefined),
  });
  const { findings } = await watch(model, [{ code: 'overlay-broken' }]).hold('cut', 40);
  expect(findings[0].evidence.find((line) => line.startsWith('direction'))).toMatch(
    /^direction: packets are lost [^;]*$/,
  );
});

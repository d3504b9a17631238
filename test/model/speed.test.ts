// How soon an outage is named, and which outages are too short to be.
import { expect, test } from 'vitest';
import { nodeGoesDown } from './events.ts';
import { around, everywhere, overlayCut, underlayCut } from './faults.ts';
import { OUTAGES } from './load.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const SEEDS = [1, 2, 3, 4, 5];
const RULES_GONE = OUTAGES['Service rules gone everywhere']();
const LARGE = { nodes: 100, replicas: ['n1', 'n2', 'n3', 'n4', 'n5', 'n6', 'n7'] };

async function secondsToName(layout, fault, wanted, seed) {
  const model = await healthyModel({ loss: 0.001, seed, ...layout });
  const { clock } = model.cluster;
  const start = clock.now();
  model.stage(fault);
  // No other finding may open first.
  await watch(model, [wanted]).until('opening', 30, exactly([wanted]));
  return (clock.now() - start) / 1000;
}

test.each(
  sample([
    ['an ordinary node', 3, 'n3'],
    ['a node with a replica', 3, 'n2'],
    ["the aggregator's node", 3, 'n1'],
    ['one of 12 nodes', 12, 'n7'],
  ]),
)('a cut overlay at %s is named within 12 s as a rule', async (_, nodes, node) => {
  const wanted = { code: 'overlay-broken', nodes: [node] };
  const times = [];
  for (const seed of SEEDS) times.push(await secondsToName({ nodes }, overlayCut(around(node)), wanted, seed));
  times.sort((a, b) => a - b);
  expect(times[2]).toBeLessThanOrEqual(12);
  // The first probe to meet the cut can be a whole round away.
  expect(times.at(-1)).toBeLessThanOrEqual(15);
});

test('Service rules that are gone on all of 3 nodes are named within 20 s', async () => {
  const wanted = { code: 'service-proxy-broken', nodes: ['n1', 'n2', 'n3'] };
  expect(await secondsToName({ nodes: 3 }, RULES_GONE, wanted)).toBeLessThanOrEqual(20);
});

slowTest.each([
  ['service-proxy-broken', RULES_GONE],
  ['overlay-broken', overlayCut(everywhere)],
])('%s on all of 100 nodes is named within 20 s', async (code, fault) => {
  expect(await secondsToName(LARGE, fault, { code })).toBeLessThanOrEqual(20);
});

test.each(
  sample([
    ['a cut overlay', 8, overlayCut(around('n2'))],
    ['an overlay that is cut everywhere', 8, overlayCut(everywhere)],
    ['a blocked node', 12, underlayCut(around('n2'))],
    ['missing Service rules', 14, RULES_GONE],
  ]),
)('%s for %i s gives no finding, wherever it falls in a round', async (_, seconds, fault) => {
  for (const seed of SEEDS) {
    const model = await healthyModel({ nodes: 3, seed });
    model.cluster.clock.after(seconds * 1000, model.stage(fault));
    await watch(model, []).hold('quiet', seconds + 12);
  }
});

test.each([
  [
    'a blocked path',
    'node-path-blocked',
    (model) => model.cluster.clock.after(25_000, model.stage(underlayCut(around('n2')))),
  ],
  ['a reboot', undefined, (model) => model.stage(nodeGoesDown('n2', 21_000))],
])('an overlay that is back a few seconds after %s gives no finding of its own', async (_, code, stage) => {
  const model = await healthyModel({ nodes: 3 });
  stage(model);
  model.cluster.clock.after(30_000, model.stage(overlayCut(around('n2'))));
  await watch(model, code ? [{ code }] : []).hold('recovering', 45);
});

test("a cut of 14 s gives no finding while the network plugin's pod there starts", async () => {
  const model = await healthyModel({ nodes: 3 });
  const pods = ['n1', 'n2', 'n3'].map((node) => ({ name: node, node, ready: node !== 'n2', restarts: 0 }));
  const plugin = { role: 'plugin', product: 'Calico', namespace: 'kube-system', name: 'calico-node', images: [], pods };
  const inventory = { ...model.cluster.inventory(), network: { workloads: [plugin], settings: [] } };
  model.cluster.inventory = () => inventory;
  model.cluster.clock.after(14_000, model.stage(overlayCut(around('n2'))));
  await watch(model, []).hold('quiet', 25);
});

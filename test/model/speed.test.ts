// How soon an outage is named, and which outages are too short to be.
import { expect, test } from 'vitest';
import { PORTS } from './cluster.ts';
import { agentPauses, nodeFreezes, nodeGoesDown, nodeJoins } from './events.ts';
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

const at = ({ cluster }, seconds, action) => cluster.clock.after(seconds * 1000, action);
const during = (model, from, seconds, fault) => at(model, from, () => at(model, seconds, model.stage(fault)));
const cutAt = (node) => overlayCut(around(node));
const isPodAgent = ({ network, role }) => network === 'pod' && role === 'agent';
const isPodAgentOfN3 = ({ from, to }) => [from, to].some((end) => isPodAgent(end) && end.node === 'n3');

/** Each pod agent can report only through its own host agent. */
const CARRIED = {
  filter: ({ from, to, port }) =>
    [from, to].some(isPodAgent) && (port === PORTS.grpc || (port === PORTS.relay && from.node !== to.node)),
};

/** Its pod on n3 is not Ready for that long. */
function restartOnN3(model, role, product, seconds) {
  const before = model.cluster.inventory();
  function list(isStarting) {
    const pods = before.nodes.map(({ name }) => ({
      name,
      node: name,
      ready: !isStarting || name !== 'n3',
      restarts: 0,
    }));
    const workload = { role, product, namespace: 'kube-system', name: product, images: [], pods };
    const inventory = { ...before, network: { workloads: [workload], settings: [] } };
    model.cluster.inventory = () => inventory;
  }
  list(true);
  at(model, seconds, () => list(false));
}

const ORDINARY = {
  "a cut of 16 s while the network plugin's pod starts"(model) {
    restartOnN3(model, 'plugin', 'Calico', 16);
    during(model, 0, 16, cutAt('n3'));
  },
  "a cut of 14 s, half of it after the network plugin's pod is Ready again"(model) {
    restartOnN3(model, 'plugin', 'Calico', 7);
    during(model, 0, 14, cutAt('n3'));
  },
  'Service rules that are gone for 18 s while kube-proxy restarts'(model) {
    restartOnN3(model, 'proxy', 'kube-proxy', 12);
    during(model, 0, 18, { proxy: ({ node }) => (node === 'n3' ? 'dropped' : undefined) });
  },
  'a node that freezes for 12 s': (model) => model.stage(nodeFreezes('n2', 12_000)),
  'an overlay that is back 9 s after a freeze of 5 s'(model) {
    model.stage(nodeFreezes('n2', 5000));
    during(model, 5, 9, cutAt('n2'));
  },
  'a node that loses its overlay 3 s before it is switched off'(model) {
    model.stage(cutAt('n2'));
    at(model, 3, () => model.stage(nodeGoesDown('n2')));
  },
  'a cut of 14 s at a node that has just joined'(model) {
    model.stage(nodeJoins('n4', 0));
    during(model, 15, 14, cutAt('n4'));
  },
  'a pod agent that is replaced 16 s after it has lost its sandbox'(model) {
    during(model, 0, 16, { filter: isPodAgentOfN3 });
    at(model, 16, () => model.cluster.startAgent('n3', 'pod'));
  },
  'a new pod agent that the other nodes reach only after 16 s'(model) {
    model.cluster.startAgent('n3', 'pod');
    during(model, 0, 16, { overlay: isPodAgentOfN3 });
  },
};

test.each(sample(Object.entries(ORDINARY)))('%s gives no finding', async (_, stage) => {
  for (const seed of SEEDS) {
    const model = await healthyModel({ nodes: 3, seed });
    stage(model);
    await watch(model, []).hold('quiet', 40);
  }
});

test.each(
  sample([
    ['a cut of 8 s', (model) => during(model, 0, 8, cutAt('n3'))],
    ['a paused host agent', (model) => model.stage(agentPauses('n2', 'host', 15_000))],
    ['a frozen node', (model) => model.stage(nodeFreezes('n2', 15_000))],
  ]),
)('where host agents carry the pod agents, %s gives no finding', async (_, stage) => {
  for (const seed of SEEDS) {
    const model = await healthyModel({ nodes: 3, seed, given: [CARRIED] });
    stage(model);
    await watch(model, []).hold('quiet', 25);
  }
});

test('a witness counts only once its agent has been heard, which a stalled aggregator has yet to do', async () => {
  for (const seed of SEEDS) {
    const model = await healthyModel({ nodes: 3, seed });
    const heal = model.stage(cutAt('n3'));
    const isCut = ({ id }) => id === 'overlay-broken';
    while (!(await model.tick()).diagnosis.conclusions.some(isCut));
    heal();
    during(model, 0, 2.5, { filter: ({ port }) => port === PORTS.grpc });
    await model.advance(1500);
    await watch(model, []).hold('quiet', 15);
  }
});

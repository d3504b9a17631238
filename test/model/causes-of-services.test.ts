import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { PORTS } from './cluster.ts';
import { all, forms } from './forms.ts';
import { slowTest } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const at = (nodes, node) => nodes.length === 0 || nodes.includes(node);
const toApi = (networks, ...nodes) => ({
  filter: ({ from, port }) =>
    port === PORTS.apiServer && networks.includes(from.network) && at(nodes, from.node) && from.role === 'agent',
});
const apiRulesGone = (node) => ({ lacksRules: (client, target) => target === 'api' && client.node === node });
const hairpinOff = (...nodes) => ({
  lacksRules: ({ node, network }, target) => target === 'own-service' && network === 'pod' && at(nodes, node),
});
const kubeletShut = (isFrom, ...nodes) => ({
  filter: ({ from, to }) => to.role === 'kubelet' && at(nodes, to.node) && isFrom(from),
});
const fromApiServer = ({ role }) => role === 'api-server';

function proxy(state, nodes, { changes = true } = {}) {
  return {
    proxyHealth: (node) => (at(nodes, node) ? state : undefined),
    stage(cluster) {
      if (changes) cluster.setService('shop', 'fresh', cluster.clock.now() + 1);
      return () => {};
    },
  };
}

forms('apiserver-unreachable', 'critical', [
  ['the pods of one node', toApi(['pod'], 'n3'), ['n3']],
  ['the pods of every node', toApi(['pod']), all(3)],
  ['the pods of all 40 nodes', toApi(['pod']), all(40), { nodes: 40 }],
  ['new connections from a whole node', toApi(['pod', 'host'], 'n2'), ['n2']],
  ['a wrong advertised address', toApi(['pod', 'host']), all(3)],
  ["the Service's rules on one node", apiRulesGone('n2'), ['n2']],
]);

forms('hairpin-broken', 'warning', [
  ['one node', hairpinOff('n2'), ['n2']],
  ['every node', hairpinOff(), all(3)],
  ['the only node', hairpinOff(), ['n1'], { nodes: 1, replicas: ['n1'] }],
  ['one of 40 nodes', hairpinOff('n7'), ['n7'], { nodes: 40 }],
]);

forms(
  'kubelet-unreachable',
  'critical',
  [
    ['from the control plane to one node', kubeletShut(fromApiServer, 'n3'), ['n3']],
    ['from the control plane to every node', kubeletShut(fromApiServer), all(3)],
    ['a port that is closed to all', kubeletShut(() => true, 'n2'), ['n2'], { dialsByAddress: true }],
  ],
  { openSeconds: 40 },
);

forms(
  'service-proxy-broken',
  'critical',
  [
    ['a proxy that has hung', proxy('hung', ['n3']), ['n3']],
    ['a proxy that calls itself unhealthy', proxy('unhealthy', ['n2']), ['n2']],
    ['a proxy that has stopped', proxy('absent', ['n3']), ['n3']],
    ['every proxy has stopped', proxy('absent', []), all(3)],
    ['every proxy has hung', proxy('hung', []), all(3)],
  ],
  { openSeconds: 40 },
);

const noteOn = (report) => report.notChecked.find(({ check }) => check === "the Service proxy's health");

test('a cluster with no kube-proxy is healthy, and says what it cannot check', async () => {
  const model = await healthyModel({ nodes: 3, given: [proxy('absent', [])] });
  expect(noteOn(await watch(model, []).hold('running', 30, exactly([]))).nodes).toEqual(all(3));
});

slowTest('a proxy that has hung while no Service changes is noted, and gives no finding', async () => {
  const model = await healthyModel({ nodes: 3 });
  await watch(model, []).hold('settling', 10);
  model.stage(proxy('hung', ['n2'], { changes: false }));
  expect(noteOn(await watch(model, []).hold('hanging', 60)).nodes).toEqual(['n2']);
});

slowTest('a sweep does not claim to know when a proxy hung', async () => {
  const model = await healthyModel({ nodes: 3 });
  model.stage(proxy('hung', ['n2']));
  const { findings } = buildReport(await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, ''));
  expect(findings.find(({ code }) => code === 'service-proxy-broken').evidence.join()).toContain('did not see when');
});

slowTest('a proxy is not blamed when the kernel drops connections to its health port', async () => {
  const model = await healthyModel({ nodes: 3 });
  await watch(model, []).hold('settling', 10);
  model.stage(proxy('dropped', ['n2']));
  expect(noteOn(await watch(model, []).hold('dropping', 60, exactly([]))).nodes).toEqual(['n2']);
});

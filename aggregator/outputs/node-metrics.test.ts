import { Gauge, Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { groupBy, median } from '../../core/basics/collections.ts';
import { atOnce } from '../../core/basics/steps.ts';
import { agentId } from '../../core/cluster/origin.ts';
import { checkOf } from '../../core/kinds/traits.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { stillCluster } from '../../test/bench/metrics/cluster.ts';
import { assessRecording } from '../../test/tools/prometheus-fixtures.ts';
import { renderNodeMetrics } from './node-metrics.ts';
import { NODE_GAUGES } from './node-series.ts';

/** The gauges as docs/metrics.md defines them, with no thought for speed. */
async function plainText({ snapshot, topology }) {
  const registry = new Registry();
  function set(gauge, node, labelValue, value) {
    const [name, { label, help }] = [`whydns_${gauge}`, NODE_GAUGES[gauge]];
    const made =
      registry.getSingleMetric(name) ?? new Gauge({ name, help, labelNames: ['node', label], registers: [registry] });
    made.set({ node, [label]: labelValue }, value);
  }
  for (const { node, network, reporting, state } of topology.members.values()) {
    set('agent_up', node, network, +reporting);
    if (reporting && ['own-host', 'aggregator-host'].includes(state.route)) set('agent_relayed', node, network, 1);
  }
  const runs = [...snapshot.series.values()]
    .filter(({ probe, everyMs }) => everyMs && topology.members.get(agentId(probe))?.reporting)
    .flatMap(({ probe, samples }) => samples.map(({ fault, rttMs }) => ({ probe, fault, rttMs })));
  const passed = (all) => all.filter(({ fault }) => !fault);
  for (const check of ['echo-pod', 'echo-host', 'dns-cluster', 'dns-outside']) {
    const ofCheck = runs.filter(({ probe }) => checkOf(probe) === check);
    for (const [node, all] of groupBy(ofCheck, ({ probe }) => probe.node)) {
      set('node_success_ratio', node, check, passed(all).length / all.length);
      const ms = median(passed(all).map(({ rttMs }) => rttMs));
      if (ms !== undefined) set('node_latency_seconds', node, check, Number((ms / 1000).toFixed(6)));
    }
    const inbound = check.startsWith('echo') ? 'node_inbound_success_ratio' : 'replica_success_ratio';
    for (const [node, all] of groupBy(ofCheck, ({ probe }) => probe.peer ?? probe.server.node))
      if (node) set(inbound, node, check, passed(all).length / all.length);
  }
  return registry.metrics();
}

function withAgents(assessment, change) {
  const { inventory, agents } = assessment.snapshot;
  return { ...assessment, topology: buildTopology(inventory, agents.map(change)) };
}

function withNodeNamed(name) {
  const assessment = assessRecording('overlay-cut');
  const { inventory, agents } = assessment.snapshot;
  const nodes = [...inventory.nodes, { ...inventory.nodes[0], name }];
  return { ...assessment, topology: buildTopology({ ...inventory, nodes }, agents) };
}

async function largeCluster() {
  const { assessment } = await stillCluster(300, 'cut');
  // Only a folded series gives a new list each time.
  expect(assessment.snapshot.index.planned('echo').some((series) => !Object.is(series.samples, series.samples))).toBe(
    true,
  );
  return assessment;
}

const linesOf = (text) => text.match(/^whydns_.*/gm).sort();

test.each([
  ['a cut overlay', () => assessRecording('overlay-cut')],
  ['a silent upstream', () => assessRecording('upstream-silent-with-hosts')],
  [
    'silent agents',
    () => withAgents(assessRecording('overlay-cut'), (agent, index) => ({ ...agent, reporting: index % 3 > 0 })),
  ],
  ['an odd name', () => withNodeNamed(`a"b\\c\n${'€'.repeat(20_000)}`)],
  ['a cut overlay in a store so large that it folds series', largeCluster],
])("with %s, the nodes' gauges are what a plain computation and prom-client give", async (_, assess) => {
  const assessment = await assess();
  const text = Buffer.concat(atOnce(renderNodeMetrics(assessment))).toString();
  expect(linesOf(text)).toEqual(linesOf(await plainText(assessment)));
});

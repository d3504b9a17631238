// Failures that are too short to become findings.
import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { agentPauses, agentRollout, losePackets, nodeJoins } from './events.ts';
import { around, comesAndGoes, everywhere, overlayCut, replicaDeaf, upstreamAnswers } from './faults.ts';
import { packetLoss } from './faults-in-depth.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

const ALL_LOOKUPS = { replica: () => 'silence' };

async function pass(model, seconds) {
  for (let ticks = 0; ticks < seconds * 2; ticks++) await model.tick();
}

test.each(
  sample([
    ['all lookups', 5, ALL_LOOKUPS, 3, 'dns-cluster'],
    ['all lookups', 12, ALL_LOOKUPS, 3, 'dns-cluster'],
    ['all lookups', 5, ALL_LOOKUPS, 20, 'dns-cluster'],
    ['one replica', 6, replicaDeaf('n2'), 3, 'dns-cluster'],
    ['the overlay at a node', 5, overlayCut(around('n3')), 3, 'echo-pod'],
    ['the overlay at a node', 7, overlayCut(around('n7')), 20, 'echo-pod'],
    ['the upstream', 7, upstreamAnswers('silence'), 3, 'dns-outside'],
  ]),
)('a failure of %s for %i s leaves one blip', async (_, seconds, fault, nodes, check) => {
  const model = await healthyModel({ nodes, loss: 0.001 });
  const startedAt = model.cluster.clock.now();
  const heal = model.stage(fault);
  await watch(model, []).hold('failing', seconds);
  heal();
  await watch(model, []).hold('afterwards', 25);
  expect(model.blips()).toHaveLength(1);
  const [{ since, until, paths }] = model.blips();
  expect(Math.abs(Date.parse(since) - startedAt)).toBeLessThan(5000);
  expect(Math.abs(Date.parse(until) - startedAt - seconds * 1000)).toBeLessThan(5000);
  expect(paths.map((each) => each.check)).toContain(check);
});

slowTest('a cut that a sweep no longer sees has a blip with its cause and node', async () => {
  const model = await healthyModel({ nodes: 3 });
  const heal = model.stage(overlayCut(around('n3')));
  await pass(model, 8);
  heal();
  await pass(model, 15);
  const swept = await createSweeps(model.world, model).start({ nodes: [], names: [], namespaces: [] }, '');
  expect(buildReport(swept).status).toBe('healthy');
  expect(model.blips()).toMatchObject([{ nodes: ['n3'], cause: { code: 'overlay-broken' } }]);
});

test.each(
  sample([
    ['overlay-broken', overlayCut(around('n3'))],
    ['overlay-broken', comesAndGoes(overlayCut(around('n2')), 5, 20)],
    ['dns-replica-down', replicaDeaf('n2')],
    ['dns-upstream-timeout', upstreamAnswers('silence')],
    ['packet-loss', packetLoss(0.2, around('n3'))],
  ]),
)('a fault that becomes %s leaves no blip', async (code, fault) => {
  const model = await healthyModel({ nodes: 3 });
  const watching = watch(model, [{ code }]);
  const heal = model.stage(fault);
  await watching.until('opening', 90, exactly([{ code }]));
  await pass(model, 30);
  heal();
  await watching.until('clearing', 90, exactly([]));
  await pass(model, 15);
  expect(model.blips()).toEqual([]);
});

test.each(
  sample([
    ['single lost packets', 30, 3, 0, [losePackets(2, everywhere)]],
    ['0.1% loss among 3 nodes', 600, 3, 0.001, []],
    ['0.1% loss among 30 nodes', 120, 30, 0.001, []],
    ["a rollout of whydns's agents", 50, 3, 0, [agentRollout]],
    ['an agent that pauses', 40, 3, 0, [agentPauses('n2', 'pod', 15_000)]],
    ['a node that joins', 50, 3, 0, [nodeJoins('n4', 20_000)]],
  ]),
)('no blip comes of %s', async (_, seconds, nodes, loss, events) => {
  const model = await healthyModel({ nodes, loss });
  for (const event of events) model.stage(event);
  await pass(model, seconds);
  expect(model.blips()).toEqual([]);
});

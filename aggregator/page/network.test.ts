import { expect, test } from 'vitest';
import { atOnce } from '../../core/basics/steps.ts';
import { assessNodes, assessStart } from '../../test/browser/assessments.ts';
import { around, nodeRecord, overlayCut, replicaDeaf } from '../../test/model/faults.ts';
import { MAX_DETAILED_NODES, viewNetwork as viewInSteps } from './network.ts';

const viewNetwork = (...parameters) => atOnce(viewInSteps(...parameters));

test('a healthy cluster is healthy on every path, until its results grow old', async () => {
  const assessment = await assessNodes(3);
  const view = viewNetwork(assessment);
  expect(view.tally).toEqual({ failing: 0, suspect: 0, unknown: 0, ok: 3 });
  expect(view.paths.pod).toEqual({ failing: 0, suspect: 0, unknown: 0, ok: 6 });
  expect(view.replicas.map(({ health }) => health)).toEqual(['ok', 'ok']);

  const later = { ...assessment, snapshot: { ...assessment.snapshot, now: assessment.snapshot.now + 3_600_000 } };
  expect(viewNetwork(later).tally).toMatchObject({ unknown: 3, ok: 0 });
});

test('nothing is healthy before it has been probed', async () => {
  const view = viewNetwork(await assessStart());
  expect(view.tally).toMatchObject({ unknown: 3, ok: 0 });
  expect(view.replicas.map(({ health }) => health)).toEqual(['unknown', 'unknown']);
});

test('a blamed node is failing though its paths pass', async () => {
  const [worst] = viewNetwork(await assessNodes(3, nodeRecord('nxdomain', 'n3'))).nodes;
  expect(worst).toMatchObject({ name: 'n3', health: 'failing', blamedFor: ['node-name-unresolvable'] });
  expect(worst.paths.filter(({ health }) => health === 'failing')).toEqual([]);
});

test('where only a replica is at fault, that is failing and its node is not', async () => {
  const { nodes, replicas, tally } = viewNetwork(await assessNodes(3, replicaDeaf('n2')));
  expect(nodes[0]).toMatchObject({ name: 'n2', health: 'suspect', blamed: true, onlyReplica: true });
  expect(tally.failing).toBe(0);
  expect(replicas[0]).toMatchObject({ node: 'n2', health: 'failing' });
});

test('among 1,000 nodes only the one at fault is failing, and the answer stays small', async () => {
  const assessment = await assessNodes(1000, overlayCut(around('n500')));
  const view = viewNetwork(assessment);
  expect(view.map).toHaveLength(1000);
  expect(view.map.slice(8, 10).map(({ name }) => name)).toEqual(['n9', 'n10']);
  expect(view.map.filter(({ health }) => health === 'failing')).toEqual([{ name: 'n500', health: 'failing' }]);
  expect(view.nodes).toHaveLength(MAX_DETAILED_NODES);
  expect(view.nodes[0]).toMatchObject({
    name: 'n500',
    blamed: true,
    tallies: { pod: { ok: 0 }, host: { failing: 0 } },
  });
  expect(JSON.stringify(view).length).toBeLessThan(100_000);

  const found = viewNetwork(assessment, 'n50');
  expect(found.nodes.slice(0, 2).map(({ name }) => name)).toEqual(['n50', 'n500']);
  expect(found).toMatchObject({ matching: 11, tally: view.tally });
}, 120_000);

import { expect, test } from 'vitest';
import { createModel } from '../../test/model/model.ts';
import { groupBy } from '../basics/collections.ts';
import { agentId } from '../cluster/origin.ts';
import { isLocal, leavesCluster } from '../kinds/traits.ts';

async function planOf(options, change = (_cluster) => {}) {
  const model = createModel(options);
  change(model.cluster);
  model.cluster.changed();
  await model.advance(0);
  return model.world.situation().plan.groups.flat();
}

test('work grows with nodes plus names', async () => {
  const size = async (nodes, services) => (await planOf({ nodes, services })).length;
  expect((await size(20, 500)) - (await size(20, 0))).toBe(500);
  expect((await size(200, 500)) - (await size(200, 0))).toBe(500);
  expect(await size(200, 0)).toBeLessThanOrEqual(10 * (await size(20, 0)));
});

test("the upstream's load stays within its budget", async () => {
  const probes = (await planOf({ nodes: 500 })).filter(({ probe }) => leavesCluster(probe));
  expect(probes.reduce((perSecond, { everyMs }) => perSecond + 1000 / everyMs, 0)).toBeLessThanOrEqual(18);
});

test("a node that leaves alters few agents' plans", async () => {
  const shares = (probes) =>
    groupBy(
      probes.filter(({ probe }) => !isLocal(probe)),
      ({ probe }) => agentId(probe),
    );
  const options = { nodes: 110, services: 300 };
  const before = shares(await planOf(options));
  const after = shares(
    await planOf(options, (cluster) => Object.assign(cluster.machine('n50').info, { ready: false })),
  );
  const altered = [...after].filter(([id, share]) => JSON.stringify(share) !== JSON.stringify(before.get(id)));
  expect(altered.length).toBeGreaterThan(0);
  expect(altered.length).toBeLessThanOrEqual(10);
});

test('an air gap is asked for no outside name', async () => {
  const outside = (probes) => probes.some(({ probe }) => probe.purpose === 'outside');
  expect(outside(await planOf({ nodes: 3 }))).toBe(true);
  expect(outside(await planOf({ nodes: 3, settings: { outsideName: null } }))).toBe(false);
});

import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { agentRollout, dnsRollout } from './events.ts';
import { around, overlayCut, replicaDeaf, underlayCut } from './faults.ts';
import { proxyDrops, slowReplica } from './faults-in-depth.ts';
import { all } from './forms.ts';
import { exactly, healthyModel, sameFindings, watch } from './scenario.ts';

/** The aggregator keeps what it has now, with these changes, until the function that this returns is called. */
function freezeInventory({ cluster }, change = { staleSince: cluster.clock.now() }) {
  const { inventory } = cluster;
  const frozen = { ...inventory(), ...change };
  cluster.inventory = () => frozen;
  return () => Object.assign(cluster, { inventory });
}

test.each([
  ['cluster DNS', dnsRollout, 'DNS replicas'],
  ['the agents', agentRollout, 'paths to pods'],
])('a rollout of %s that a stale inventory misses is no finding', async (_, rollout, check) => {
  const model = await healthyModel({ nodes: 3 });
  const thaw = freezeInventory(model);
  model.stage(rollout);
  const { notChecked } = await watch(model, []).hold('unseen', 90);
  expect(notChecked.map((each) => each.check)).toContain(check);
  thaw();
  await watch(model, []).until('seen', 30, exactly([]));
});

test.each([
  ['a deaf replica', replicaDeaf('n2'), { code: 'dns-replica-down', nodes: ['n2'] }],
  ['a cut overlay', overlayCut(around('n2')), { code: 'overlay-broken', nodes: ['n2'] }],
])('%s is found on a stale inventory', async (_, fault, wanted) => {
  const model = await healthyModel({ nodes: 3 });
  freezeInventory(model);
  model.stage(fault);
  const watching = watch(model, [wanted]);
  await watching.hold('holding', 60, sameFindings(await watching.until('opening', 30, exactly([wanted]))));
});

test('a restart that may not read the nodes clears no finding', async () => {
  const model = await healthyModel({ nodes: 3 });
  const wanted = [{ code: 'dns-replica-down', nodes: ['n2'] }];
  const watching = watch(model, wanted);
  model.stage(replicaDeaf('n2'));
  const same = sameFindings(await watching.until('opening', 30, exactly(wanted)));
  freezeInventory(model, { nodes: [], incomplete: true });
  await model.restart(1000);
  await watching.hold('blind', 60, same);
});

test('a cluster whose agent pods were never read is not called healthy', async () => {
  const model = await healthyModel({ nodes: 3 });
  freezeInventory(model, { agentPods: [], incomplete: true });
  await watch(model, []).hold('blind', 20);
  expect(buildReport(await model.tick()).status).toBe('unknown');
});

test('a finding outlasts the NotReady that follows an absence of the API server', async () => {
  const model = await healthyModel({ nodes: 3 });
  const wanted = [{ code: 'overlay-broken', nodes: ['n3'] }];
  const watching = watch(model, wanted);
  model.stage(overlayCut(around('n3')));
  const same = sameFindings(await watching.until('opening', 30, exactly(wanted)));
  const thaw = freezeInventory(model, {
    nodes: model.cluster.inventory().nodes.map((it) => ({ ...it, ready: false })),
  });
  await watching.hold('NotReady', 35, same);
  thaw();
  await watching.hold('Ready again', 35, same);
});

test('a proxy may catch up after an absence of the API server, which clears no finding', async () => {
  const model = await healthyModel({ nodes: 3 });
  const regain = () => freezeInventory(model, { regainedAt: model.cluster.clock.now() });
  regain();
  model.stage(proxyDrops(0.5, 'n3'));
  const { status, notChecked } = await watch(model, []).hold('catching up', 115);
  expect(status).toBe('unknown');
  expect(notChecked).toContainEqual(expect.objectContaining({ check: 'Service rules', nodes: ['n3'] }));
  const wanted = [{ code: 'service-proxy-broken', nodes: ['n3'] }];
  const watching = watch(model, wanted);
  const same = sameFindings(await watching.until('opening', 30, exactly(wanted)));
  regain();
  await watching.hold('after another absence', 150, same);
});

test.each([
  ['a deaf replica', replicaDeaf('n1'), 'dns-replica-down', ['n2']],
  ['a deaf replica', replicaDeaf('n1'), 'dns-replica-down', ['n1']],
  ['a slow replica', slowReplica('n1', 300), 'dns-slow', ['n1', 'n3']],
])('%s keeps its blame while some nodes only seem down (%#)', async (_, fault, code, down) => {
  const model = await healthyModel({ nodes: 3 });
  const wanted = [{ code, nodes: ['n1'] }];
  const watching = watch(model, wanted);
  model.stage(fault);
  const same = sameFindings(await watching.until('opening', 90, exactly(wanted)));
  const { nodes } = model.cluster.inventory();
  const changed = (change) => nodes.map((it) => (down.includes(it.name) ? { ...it, ...change } : it));
  freezeInventory(model, { regainedAt: model.cluster.clock.now(), nodes: changed({ ready: false }) });
  const { notChecked } = await watching.hold('NotReady', 70, same);
  expect(notChecked).toContainEqual(expect.objectContaining({ check: 'new faults', nodes: down }));
  freezeInventory(model, { nodes: changed({ readySince: model.cluster.clock.now() }) });
  await watching.hold('Ready again', 35, same);
});

test.each([
  ['a replica behind a cut overlay', overlayCut(around('n2')), 'overlay-broken', 'n2'],
  ['a slow replica', slowReplica('n1', 300), 'dns-slow', 'n1'],
  ['the aggregator behind a blocked path', underlayCut(around('n3')), 'node-path-blocked', 'n3', all(6)],
])('the blame for %s does not move when its node is Ready again', async (_, fault, code, node, blamed = [node]) => {
  const model = await healthyModel({ nodes: 6, aggregator: 'n3' });
  const wanted = [{ code, nodes: blamed }];
  const watching = watch(model, wanted);
  model.stage(fault);
  await watching.until('opening', 120, exactly(wanted));
  const { nodes } = model.cluster.inventory();
  const changed = (change) => nodes.map((it) => (it.name === node ? { ...it, ...change } : it));
  freezeInventory(model, { regainedAt: model.cluster.clock.now(), nodes: changed({ ready: false }) });
  await watching.hold('NotReady', 45);
  freezeInventory(model, { nodes: changed({ readySince: model.cluster.clock.now() }) });
  await watching.hold('Ready again', 120, (assessment) =>
    buildReport(assessment).status === 'healthy' ? ['called healthy'] : [],
  );
  await watching.until('after the grace period', 30, exactly(wanted));
});

test('a sweep ends once it has proven a fault that is withheld while nodes only seem down', async () => {
  const model = await healthyModel({ nodes: 5 });
  const { clock } = model.cluster;
  model.stage(replicaDeaf('n2'));
  const nodes = model.cluster.inventory().nodes.map((it) => ({ ...it, ready: it.name !== 'n5' }));
  freezeInventory(model, { regainedAt: clock.now(), nodes });
  const startedAt = clock.now();
  const { diagnosis, undecided } = await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, '');
  expect([[...diagnosis.withheld], diagnosis.undecided, undecided]).toEqual([['dns-replica-down'], [], true]);
  expect(clock.now() - startedAt).toBeLessThan(10_000);
});

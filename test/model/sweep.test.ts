import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { plan } from '../../core/plan/plan.ts';
import { buildReport } from '../../core/report/report.ts';
import { describe, differences, isAboveInfo } from '../cluster/report.ts';
import { nodeGoesDown } from './events.ts';
import * as fault from './faults.ts';
import { around, overlayCut, underlayCut } from './faults.ts';
import { packetLoss, slowPath } from './faults-in-depth.ts';
import { createModel } from './model.ts';
import { slowTest } from './sample.ts';

async function sweep(faults, settleMs = 0) {
  const model = createModel({ nodes: 3 });
  await model.advance(0);
  for (const each of faults) model.stage(each);
  for (let ms = 0; ms < settleMs; ms += 500) await model.advance(500);
  const start = model.cluster.clock.now();
  const report = buildReport(await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, ''));
  return { report, seconds: (model.cluster.clock.now() - start) / 1000 };
}

test('a sweep of a healthy cluster answers within 3 s', async () => {
  const { report, seconds } = await sweep([]);
  expect(differences(report, [], 6)).toEqual([]);
  expect(seconds).toBeLessThanOrEqual(3);
});

test.each([
  ['overlay-broken', overlayCut(around('n2')), ['n2']],
  ['overlay-broken', overlayCut(fault.everywhere), ['n1', 'n2', 'n3']],
  ['node-path-blocked', underlayCut(around('n2')), ['n2']],
  ['probe-blocked', fault.defaultDeny, ['n1', 'n2', 'n3']],
  ['dns-replica-down', fault.replicaDeaf('n2'), ['n2']],
  ['dns-upstream-timeout', fault.upstreamAnswers('silence'), []],
  ['search-domain-stalls', fault.zoneAnswers('silence'), []],
  ['node-name-unresolvable', fault.nodeRecord('nxdomain', 'n3'), ['n3']],
  ['agent-missing', fault.agentCannotStart('n3', 'pod'), ['n3']],
])('a sweep finds %s within 15 s', async (code, staged, nodes) => {
  const { report, seconds } = await sweep([staged], 15_000);
  expect(differences(report, [{ code, nodes }])).toEqual([]);
  expect(seconds).toBeLessThanOrEqual(15);
});

slowTest.each([
  ['10% at one node', 0.05, around('n3'), ['n3']],
  ['5% at one node', 0.025, around('n3'), ['n3']],
  ['5% everywhere', 0.025, fault.everywhere, ['n1', 'n2', 'n3']],
])('a path that looks clean by chance does not move the blame for losing %s', async (_, share, path, nodes) => {
  const verdicts = new Set();
  for (let seed = 1; seed <= 16; seed++) {
    const { report } = await sweep([packetLoss(share, path, 'underlay', seed)]);
    if (report.status !== 'unknown') verdicts.add(String(report.findings.filter(isAboveInfo).map(describe)));
  }
  expect([...verdicts]).toEqual([`packet-loss(${nodes.join(' ')})`]);
});

test('one late echo between other nodes does not move the blame for a slow path', async () => {
  let late = 1;
  const isEcho = ({ from, to, transport, bytes }) =>
    from.role === 'agent' && to.role === 'agent' && to.network === 'pod' && transport === 'udp' && !bytes;
  const busyAgent = {
    delay: (packet) => (isEcho(packet) && packet.from.node === 'n2' && packet.to.node === 'n1' && late-- > 0 ? 200 : 0),
  };
  const { report } = await sweep([slowPath('n3', 300), busyAgent]);
  expect(differences(report, [{ code: 'dns-slow', nodes: ['n3'] }])).toEqual([]);
});

slowTest.each([540, 570])('a sweep finds a replica that runs once in %d ms, about as often as it asks', async (ms) => {
  const verdicts = new Set();
  for (let phaseMs = 0; phaseMs < ms; phaseMs += 60) {
    let clock: { now(): number };
    const throttled = {
      stage: (cluster) => {
        ({ clock } = cluster);
      },
      delay: ({ from }) => (from.role === 'replica' && from.node === 'n2' ? ms - ((clock.now() + phaseMs) % ms) : 0),
    };
    const { report } = await sweep([throttled]);
    verdicts.add(String(report.findings.filter(isAboveInfo).map(describe)));
  }
  expect([...verdicts]).toEqual(['dns-slow(n2)']);
});

test('a sweep blames every node when every path is slow', async () => {
  const { report } = await sweep([{ delay: ({ from, to }) => (from.node === to.node ? 0 : 150) }]);
  expect(differences(report, [{ code: 'dns-slow', nodes: ['n1', 'n2', 'n3'] }])).toEqual([]);
});

slowTest('a sweep cannot tell just after a node has died, and says so', async () => {
  const { report } = await sweep([nodeGoesDown('n2')], 15_000);
  expect(report.status).toBe('unknown');
});

slowTest(
  'a large cluster is covered with fewer runs than probes, and what fails is run by the sweep itself',
  async () => {
    const model = createModel({ nodes: 200 });
    for (let ticks = 0; ticks < 4; ticks++) await model.tick();
    model.stage(overlayCut(around('n150')));
    const startedAt = model.cluster.clock.now();
    const ran = new Set();
    const run = (probe) => ran.add(probe.id) && model.world.run(probe);
    const swept = await createSweeps({ ...model.world, run, sleep: model.tick }).start(
      { nodes: [], names: [], namespaces: [] },
      '',
    );

    const report = buildReport(swept);
    expect(differences(report, [{ code: 'overlay-broken', nodes: ['n150'] }])).toEqual([]);
    expect(report.coverage.paths.checked).toBe(report.coverage.paths.planned);
    const lent = swept.snapshot.index.planned('echo').filter(({ probe }) => !ran.has(probe.id));
    expect(lent).not.toEqual([]);
    expect(lent.filter(({ samples }) => samples.some(({ fault, at }) => fault || at <= startedAt))).toEqual([]);
  },
);

test('a slow host that changes while it is probed is probed again', async () => {
  const model = createModel({ nodes: 3, hosts: 1 });
  await model.advance(0);
  const { clock } = model.cluster;
  const before = model.world.situation();
  const hosts = before.inventory.hosts.map((host) => ({ ...host, changedAt: clock.now() }));
  const inventory = { ...before.inventory, hosts };
  const after = { ...before, inventory, plan: plan(inventory, before.topology, before.settings, clock.now()) };
  let current = before;
  async function run(probe) {
    if (probe.kind === 'host') {
      current = after;
      await new Promise((resolve) => clock.after(3000, resolve));
    }
    return model.world.run(probe);
  }
  const world = {
    sleep: model.advance,
    run,
    situation: () => ({ ...current, now: clock.now() }),
  };

  const report = buildReport(await createSweeps(world).start({ nodes: [], names: [], namespaces: [] }, ''));
  expect(report.coverage.hosts).toMatchObject({ planned: 1, checked: 1 });
});

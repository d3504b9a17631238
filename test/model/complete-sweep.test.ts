// Sweeps that take as long as the budgets need. Nothing else probes here, so all the load is theirs.
import { expect, test } from 'vitest';
import { kindOf } from '../../core/kinds/table.ts';
import { BEYOND_ONE_SWEEP } from '../../core/loop/out-of-time.ts';
import { SWEEP_BURST_SECONDS, sweepRates } from '../../core/loop/sweep-rates.ts';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { withCompleteness } from '../../core/report/partial.ts';
import { buildReport } from '../../core/report/report.ts';
import { isAboveInfo } from '../cluster/report.ts';
import { around, nodeRecord, overlayCut, upstreamAnswers } from './faults.ts';
import { createModel } from './model.ts';
import { slowTest } from './sample.ts';

const EVERYTHING = { nodes: [], names: [], namespaces: [] };
const found = ({ findings }) =>
  findings.filter(isAboveInfo).map(({ code, nodes, names }) => `${code} ${nodes.length > 0 ? nodes : names}`);
const hostsGone = (...names) => ({ upstream: (_, name) => (names.includes(name) ? 'nxdomain' : undefined) });
const gapsOf = ({ coverage }) => Object.values(coverage).filter(({ planned, checked }) => checked < planned);

/** `alter` may change what a run gives, or make it give nothing. `seen` may change the situation. */
async function setUp(layout, { alter, seen = (situation) => situation } = {}) {
  const model = createModel(layout);
  await model.advance(0);
  const { clock } = model.cluster;
  const runs = [];
  let sleepers = [];
  const world = {
    ...model.world,
    situation: () => seen(model.world.situation()),
    run(probe) {
      runs.push({ at: clock.now(), probe });
      const running = model.world.run(probe);
      return alter ? running.then((outcome) => alter(probe, outcome)) : running;
    },
    sleep: (ms) => new Promise((wake) => sleepers.push({ at: clock.now() + ms, wake })),
  };
  const sweeps = createSweeps(world);

  /** Lets time pass until the sweep has ended. Several sweeps may be asleep at once. */
  async function until(sweeping, each = () => {}, request = undefined) {
    let swept = null;
    let isOver = false;
    const over = sweeping.then((result) => (swept = result)).finally(() => (isOver = true));
    for (;;) {
      await new Promise(setImmediate);
      if (isOver) return over.then(() => buildReport(swept, request));
      each(sweeps.running()[0]);
      await model.advance(Math.min(...sleepers.map(({ at }) => at)) - clock.now());
      for (const { at, wake } of sleepers) if (at <= clock.now()) wake();
      sleepers = sleepers.filter(({ at }) => at > clock.now());
    }
  }
  const ordinary = () => until(sweeps.start(EVERYTHING, ''));
  const complete = async (each, request = EVERYTHING) =>
    withCompleteness(await until(sweeps.start({ ...request, complete: true }, 'ours'), each, request));
  return { model, clock, runs, sweeps, until, ordinary, complete };
}

/** Acts once, when the survey has done this share. */
function at(share, act) {
  let isDone = false;
  return ({ done, planned }) => {
    if (isDone || planned === 0 || done < share * planned) return;
    isDone = true;
    act();
  };
}

slowTest('at 1,000 nodes it names what an ordinary sweep misses, covers all, and keeps to the budgets', async () => {
  const { model, clock, runs, ordinary, complete } = await setUp({ nodes: 1000, hosts: 1000 });
  model.stage(hostsGone('h700.example.com'));
  model.stage(nodeRecord('nxdomain', 'n999'));
  const partial = await ordinary();
  expect(found(partial)).toEqual([]);
  const offer = partial.notChecked.find(({ check }) => check === BEYOND_ONE_SWEEP).reason;
  expect(offer).toMatch(/"whydns sweep --complete" runs them all, in about 2 min\.$/);

  const ends = [];
  const report = await complete(({ secondsLeft, stage }) => {
    if (secondsLeft && stage === 'probing') ends.push(clock.now() + secondsLeft * 1000);
  });
  expect(found(report)).toEqual(['node-name-unresolvable n999', expect.stringMatching(/ h700\.example\.com$/)]);
  expect([report.complete, gapsOf(report)]).toEqual([true, []]);
  expect(Math.max(...ends.map((end) => Math.abs(end - clock.now())))).toBeLessThan(15_000);

  const rates = sweepRates(model.world.situation());
  for (const [load, rate] of Object.entries({
    api: rates.api,
    upstream: rates.upstream,
    hosts: rates.hostsPerAddress,
  })) {
    const times = runs
      .filter(({ probe }) =>
        probe.kind === 'host' ? load === 'hosts' : load !== 'hosts' && kindOf(probe).load(probe) === load,
      )
      .map((run) => run.at);
    expect(times.length).toBeGreaterThan(1000);
    for (const seconds of [1, 10, 60]) {
      const allowed = rate * (seconds + SWEEP_BURST_SECONDS);
      expect(times.filter((time, index) => times[index + allowed] - time < seconds * 1000)).toEqual([]);
    }
  }
});

const MEDIUM = { nodes: 30, hosts: 120 };

test('a failure that is seen early is named at the end, and one that has healed is not', async () => {
  const { model, complete } = await setUp({ nodes: 3, hosts: 120 });
  model.stage(hostsGone('h1.example.com'));
  const heal = model.stage(hostsGone('h2.example.com'));
  let seen = [];
  const report = await complete(({ stage, failing }) => {
    if (stage === 'probing') seen = failing;
    else heal();
  });
  expect(seen).toEqual(['h1.example.com', 'h2.example.com']);
  expect(found(report)).toEqual([expect.stringMatching(/ h1\.example\.com$/)]);
  expect([report.complete, gapsOf(report)]).toEqual([true, []]);
});

slowTest.each([
  ['the upstream falls silent', upstreamAnswers('silence'), /^dns-upstream-timeout/],
  ['the overlay is cut', overlayCut(around('n30')), /^overlay-broken n30$/],
])('where %s midway, that is the verdict', async (_, fault, verdict) => {
  const { model, complete } = await setUp(MEDIUM);
  expect(found(await complete(at(0.8, () => model.stage(fault))))).toEqual([expect.stringMatching(verdict)]);
});

slowTest.each([
  ['midway', ({ done, planned }) => planned > 0 && done > 0.8 * planned],
  ['just before the verdict', ({ stage }) => stage === 'confirming'],
])('an outage that heals %s leaves no finding', async (_, isTime) => {
  const { model, complete } = await setUp(MEDIUM);
  const heal = model.stage(upstreamAnswers('silence'));
  const report = await complete((progress) => isTime(progress) && heal());
  expect([found(report), report.status, report.complete]).toEqual([[], 'healthy', true]);
});

slowTest('nodes and Services that come meanwhile are covered, and those that go are not probed', async () => {
  const { model, clock, runs, complete } = await setUp(MEDIUM);
  const { cluster } = model;
  let changedAt = 0;
  const report = await complete(
    at(0.3, () => {
      changedAt = clock.now();
      cluster.addNode('late', clock.now());
      for (const network of ['pod', 'host']) {
        cluster.startAgent('late', network);
        cluster.agents.delete(`n30/${network}`);
      }
      cluster.machines.delete('n30');
      cluster.setService('shop', 'late', 0);
      model.stage(nodeRecord('nxdomain', 'late'));
    }),
  );
  expect([found(report), report.complete, gapsOf(report)]).toEqual([['node-name-unresolvable late'], true, []]);
  expect(runs.filter((run) => run.probe.node === 'n30' && run.at > changedAt + 5000)).toEqual([]);
});

slowTest('once stopped, it gives what it has found, and does not say healthy', async () => {
  const { model, sweeps, complete } = await setUp({ nodes: 3, hosts: 400 });
  model.stage(hostsGone('h100.example.com'));
  const report = await complete(
    at(0.4, () => expect([sweeps.stop('other'), sweeps.stop('ours')]).toEqual([false, true])),
  );
  expect(found(report)).toEqual([expect.stringMatching(/ h100\.example\.com$/)]);
  expect([report.status, report.complete]).toEqual(['unknown', false]);
  expect(report.doubts[0]).toMatch(/^The complete sweep was stopped after \d+ s, with \d+ probes still to run\.$/);
});

slowTest(
  'an ordinary sweep beside it covers nearly as much as alone, and a second complete one is refused',
  async () => {
    const { model, sweeps, ordinary, complete } = await setUp(MEDIUM);
    const alone = await ordinary();
    await model.advance(5000);
    let beside = null;
    await complete(
      at(0.5, () => {
        expect(sweeps.start({ ...EVERYTHING, complete: true }, '')).toBeUndefined();
        beside = sweeps.start(EVERYTHING, '');
      }),
    );
    const { status, coverage } = buildReport(await beside);
    expect(status).toBe('healthy');
    expect(coverage.hosts.checked).toBeGreaterThan(0.8 * alone.coverage.hosts.checked);
  },
);

slowTest('it reaches every host of a namespace that is too large for one sweep', async () => {
  const { model, complete } = await setUp({ nodes: 3, hosts: 400 });
  model.stage(hostsGone('h5.example.com', 'h390.example.com'));
  const report = await complete(undefined, { ...EVERYTHING, namespaces: ['shop'] });
  expect(
    found(report)
      .map((line) => line.split(' ')[1])
      .sort(),
  ).toEqual(['h390.example.com', 'h5.example.com']);
  expect([report.complete, report.coverage.hosts.checked]).toEqual([true, 400]);
});

slowTest('where no node has a name and none needs one, the cluster is healthy', async () => {
  const { model, complete } = await setUp({ nodes: 100, dialsByAddress: true });
  model.stage(nodeRecord('nxdomain', ...model.cluster.machines.keys()));
  const report = await complete();
  expect([report.status, report.complete, gapsOf(report)]).toEqual(['healthy', true, []]);
});

const SMALL = { nodes: 3, hosts: 120 };
const SHOP = { ...EVERYTHING, namespaces: ['shop'] };
const isHost = (probe, name) => probe.kind === 'host' && probe.host.name === name;

test('it says of every host what its probe could not show', async () => {
  const unsure = (outcome) => ({
    ...outcome,
    host: { ...outcome.host, authority: { ...outcome.host.authority, ending: 'timeout' } },
  });
  const { complete } = await setUp(SMALL, {
    alter: (probe, outcome) => (probe.kind === 'host' ? unsure(outcome) : outcome),
  });
  const { status, notChecked } = await complete();
  const notes = notChecked.filter(({ reason }) => reason.startsWith('Their authoritative servers are out of reach'));
  expect([status, notes.map(({ names }) => names.length)]).toEqual(['healthy', [SMALL.hosts]]);
});

slowTest.each([
  ['a host', EVERYTHING, (probe) => isHost(probe, 'h7.example.com')],
  ['a host that was asked about', SHOP, (probe) => isHost(probe, 'h7.example.com')],
  ['any host', EVERYTHING, ({ kind }) => kind === 'host'],
  ['one of the kubelets', EVERYTHING, ({ kind, node }) => kind === 'kubelet-dial' && node === 'n2'],
  ['a path', SHOP, ({ kind, node, peer }) => kind === 'echo' && node === 'n2' && peer === 'n3'],
])('it is not complete where %s never gives a result', async (_, request, isLost) => {
  const { complete } = await setUp(SMALL, { alter: (probe, outcome) => (isLost(probe) ? undefined : outcome) });
  const report = await complete(undefined, request);
  expect([report.status, report.complete]).toEqual(['unknown', false]);
  expect(report.doubts[0]).toMatch(/^The complete sweep ended after .*, with no result for \d+ probes?\.$/);
});

slowTest('it is complete where the API server denies every call to a kubelet', async () => {
  const { complete } = await setUp(SMALL, {
    alter: ({ kind }, outcome) => (kind === 'kubelet-dial' ? undefined : outcome),
  });
  expect(await complete()).toMatchObject({ status: 'healthy', complete: true });
});

slowTest('it is not complete where time runs out before the verdict on a failing host', async () => {
  let stage = 'probing';
  let hasFailed = false;
  function alter(probe, outcome) {
    if (stage === 'probing' || !isHost(probe, 'h1.example.com')) return outcome;
    if (hasFailed) return undefined;
    hasFailed = true;
    return { at: outcome.at, rttMs: 2000, ending: 'timeout' };
  }
  const { complete } = await setUp({ nodes: 3, hosts: 2 }, { alter });
  const report = await complete((progress) => (stage = progress.stage));
  expect([hasFailed, report.status, report.complete]).toEqual([true, 'unknown', false]);
});

test('a pause leaves it incomplete', async () => {
  const { model, complete } = await setUp(SMALL);
  const report = await complete(at(0.3, () => model.configure({ paused: true })));
  expect([report.complete, report.doubts[0]]).toEqual([false, expect.stringContaining('was ended by a pause')]);
});

test('it is not complete before the cluster has been read', async () => {
  const seen = (situation) => ({ ...situation, inventory: { ...situation.inventory, loaded: false } });
  const { complete } = await setUp({ nodes: 3 }, { seen });
  expect(await complete()).toMatchObject({ status: 'unknown', complete: false });
});

test('it tells of results that were dropped in its first stage', async () => {
  let droppedAt = 0;
  const seen = (situation) => ({ ...situation, agents: situation.agents.map((each) => ({ ...each, droppedAt })) });
  const { clock, complete } = await setUp(SMALL, { seen });
  const { notChecked } = await complete(at(0.3, () => (droppedAt = clock.now())));
  expect(notChecked.map(({ check }) => check)).toContain('some results from the pod network');
});

slowTest('once stopped, it does not advise the flag that it was given', async () => {
  const { sweeps, complete } = await setUp({ nodes: 3, hosts: 400 });
  const { asked } = await complete(
    at(0.1, () => sweeps.stop('ours')),
    SHOP,
  );
  expect(asked).toMatchObject([
    { status: 'unknown', advice: expect.stringMatching(/^Sweep again, and let it finish/) },
  ]);
});

slowTest('a result that comes after the verdict stays out of its evidence', async () => {
  const held = [];
  const alter = (probe, outcome) =>
    probe.kind === 'inspect' ? new Promise((give) => held.push(() => give(outcome))) : outcome;
  const { sweeps, until } = await setUp({ nodes: 3 }, { alter });
  const sweeping = sweeps.start({ ...EVERYTHING, complete: true }, '');
  const report = await until(sweeping);
  for (const give of held) give();
  await new Promise(setImmediate);
  const { snapshot } = await sweeping;
  expect([held.length > 0, withCompleteness(report).complete]).toEqual([true, false]);
  expect(snapshot.index.planned('inspect').flatMap(({ samples }) => samples)).toEqual([]);
});

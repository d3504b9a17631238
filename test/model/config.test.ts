import { describe, expect, test } from 'vitest';
import { buildReport } from '../../core/report/report.ts';
import { SEARCH_DOMAIN } from './cluster.ts';
import * as fault from './faults.ts';
import { around, overlayCut, underlayCut } from './faults.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, play, sameFindings, watch } from './scenario.ts';

const overlay = (...nodes) => ({ code: 'overlay-broken', nodes });
const UPSTREAM = { code: 'dns-upstream-timeout' };
const INVALID = { code: 'config-invalid' };
const codes = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(({ code }) => code);

async function withOpen(staged, wanted, options = {}) {
  const model = await healthyModel({ nodes: 3, ...options });
  const watching = watch(model, [wanted]);
  const heal = model.stage(staged);
  const same = sameFindings(await watching.until('opening', 30, exactly([wanted])));
  return { model, watching, heal, same };
}

const LASTING = [
  ['a cut', overlayCut(around('n3')), overlay('n3')],
  ['a silent upstream', fault.upstreamAnswers('silence'), UPSTREAM],
  ['a missing record', fault.nodeRecord('nxdomain', 'n3'), { code: 'node-name-unresolvable', nodes: ['n3'] }],
];

describe.each(sample(LASTING))('%s', (_, staged, wanted) => {
  test('keeps its start through a restart and a pause, and clears if it healed while whydns was down', async () => {
    const { model, watching, heal, same } = await withOpen(staged, wanted);
    await model.restart(20_000);
    await watching.hold('restarted', 45, same);
    model.configure({ paused: true });
    await watching.hold('paused', 40, same);
    model.configure({ paused: false });
    await watching.hold('resumed', 45, same);
    heal();
    await model.restart(20_000);
    await watching.until('clearing', 60, exactly([]));
  });
});

test('a pause plans nothing, opens nothing and claims no health', async () => {
  const model = await healthyModel({ nodes: 3 });
  model.configure({ paused: true });
  model.stage(overlayCut(around('n3')));
  const report = await watch(model, []).hold('paused', 30);
  expect(model.world.situation().plan.groups).toEqual([]);
  expect(report).toMatchObject({ status: 'unknown', notChecked: [{ check: 'everything' }] });
  model.configure({ paused: false });
  await watch(model, [overlay('n3')]).until('resumed', 30, exactly([overlay('n3')]));
});

test('a bad config is told of, and clears, during a pause too', async () => {
  const model = await healthyModel({ nodes: 3 });
  model.configure({ paused: true, configProblems: ['line 1: paused must be true or false'] });
  await watch(model, [INVALID]).until('opening', 1, exactly([INVALID]));
  model.configure({ configProblems: [] });
  expect(codes(await watch(model, [INVALID]).hold('mended', 15))).toEqual([]);
});

test('a mute holds until it expires, and the finding keeps its start', async () => {
  const { model, watching, same } = await withOpen(overlayCut(around('n3')), overlay('n3'));
  model.configure({ mutes: [{ node: 'n3', reason: 'recabling', until: model.cluster.clock.now() + 10_000 }] });
  await watch(model, []).hold('muted', 9);
  await model.advance(1000);
  await watching.hold('expired', 1, same);
});

describe('an air gap', () => {
  const given = [{ upstream: (_, name) => (name.endsWith(SEARCH_DOMAIN) ? undefined : 'silence') }];

  test('is quiet when declared, and other faults are still found', async () => {
    const faults = [fault.replicaDeaf('n2')];
    const settings = { outsideName: null };
    await play({ nodes: 3, settings, given, faults, expect: [{ code: 'dns-replica-down', nodes: ['n2'] }] });
  });

  test('clears the finding that it caused, once declared', async () => {
    const { model, watching } = await withOpen(given[0], UPSTREAM);
    model.configure({ outsideName: null });
    await watching.until('clearing', 30, exactly([]));
  });
});

describe('separated pools', () => {
  const EDGE = ['n4', 'n8', 'n12'];
  const crosses = around(...EDGE);
  const ownReplica = { service: ({ node }) => (EDGE.includes(node) ? 'n4' : 'n1') };
  const wall = underlayCut((packet) => crosses(packet) && packet.port !== 9443);
  const pools = { nodes: 12, replicas: ['n1', 'n4'], settings: { poolLabels: ['pool'] }, given: [ownReplica, wall] };

  slowTest.each(['n8', 'n6'])('are quiet, and a cut around %s inside one is found', async (node) => {
    await play({ ...pools, faults: [overlayCut(around(node))], expect: [overlay(node)], holdSeconds: 5 });
  });

  test('clear the finding that they caused, once declared', async () => {
    const wanted = { code: 'node-path-blocked' };
    const { model, watching } = await withOpen(wall, wanted, { ...pools, settings: {}, given: [ownReplica] });
    model.configure(pools.settings);
    await watching.until('clearing', 60, exactly([]));
  });
});

test("excluding a namespace clears its Services' finding, and the report says so", async () => {
  const broken = fault.replicasAnswer('web1.shop.svc.cluster.local', 'nxdomain');
  const { model, watching } = await withOpen(broken, { code: 'unexplained-failure' });
  model.configure({ excludedNamespaces: ['shop'] });
  const { notChecked } = await watching.until('clearing', 60, exactly([]));
  expect(notChecked.map(({ reason }) => reason)).toContain('The config excludes shop.');
});

describe('extra names and targets', () => {
  const [NAME, HOST] = ['db.example.com', 'api.example.com'];
  const answers = (name, reply) => fault.replicasAnswer(name, reply);
  const extras = {
    nodes: 3,
    holdSeconds: 10,
    given: [{ upstream: (_, name) => ([NAME, HOST].includes(name) ? ['192.0.2.7'] : undefined) }],
    settings: {
      names: [{ name: NAME, type: 'A', expected: ['192.0.2.7'] }],
      targets: [{ label: `http://${HOST}/`, url: `http://${HOST}/`, host: HOST, port: 80 }],
    },
  };
  const name = { code: 'name-check-failed', names: [NAME] };
  const target = { code: 'target-unreachable', names: [HOST] };

  test.each([
    ['another address', answers(NAME, ['192.0.2.8']), name, 'gives 192.0.2.8, where 192.0.2.7 is expected'],
    ['a name that fails alone', answers(NAME, 'servfail'), name, 'SERVFAIL'],
    ['a failing server', { target: () => 503 }, target, '192.0.2.7 answers 503'],
    ['a target with no record', answers(HOST, 'nxdomain'), target, 'its name gives NXDOMAIN'],
  ])('%s is named', async (_, staged, wanted, words) => {
    const { findings } = await play({ ...extras, faults: [staged], expect: [wanted] });
    expect(findings[0].summary).toContain(words);
  });

  slowTest.each([
    ['a deaf replica', fault.replicaDeaf('n2'), { code: 'dns-replica-down' }],
    ['no replica', fault.dnsScaledToZero, { code: 'dns-no-endpoints' }],
    ['a cut', overlayCut(around('n3')), overlay('n3')],
    ['a silent upstream', { replica: (_, asked) => (asked.endsWith('.com') ? 'silence' : undefined) }, UPSTREAM],
  ])('are not blamed for %s', async (_, staged, wanted) => {
    await play({ ...extras, faults: [staged], expect: [wanted] });
  });

  test('a finding goes with its entry', async () => {
    const { model, watching } = await withOpen({ target: () => 503 }, target, extras);
    model.configure({ targets: [] });
    await watching.until('clearing', 60, exactly([]));
    expect(buildReport(await model.tick()).coverage.configured.planned).toBe(2);
  });
});

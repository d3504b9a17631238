// When a report may say "healthy", and what a sweep answers about what it was asked.
import { describe, expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { reportText } from '../../core/report/report-text.ts';
import { PORTS } from './cluster.ts';
import { agentPauses, agentRollout } from './events.ts';
import { around, nodeRecord, overlayCut, upstreamAnswers } from './faults.ts';
import { createModel } from './model.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

/** Changes what the API shows, until the function that this returns is called. */
function show({ cluster }, change) {
  const { inventory } = cluster;
  const shown = { ...inventory(), ...change(inventory()) };
  cluster.inventory = () => shown;
  return () => Object.assign(cluster, { inventory });
}

const nodesWith =
  (change, ...names) =>
  ({ nodes }) => ({ nodes: nodes.map((it) => (names.includes(it.name) ? { ...it, ...change } : it)) });

describe('healthy', () => {
  test('says what was checked', async () => {
    const report = await watch(await healthyModel({ nodes: 3, hosts: 2 }), []).hold('quiet', 10, exactly([]));
    expect(report.checked).toBe(
      "Checked from 3 nodes: the pod network, cluster DNS, the API's Service, outside names, search domains, the host network, 5 Service names, 3 node names, 3 kubelets and 2 ingress hosts.",
    );
    expect(reportText(report).split('\n')[1]).toBe(report.checked);
  });

  test.each(
    sample([
      ['one node', { nodes: 1, replicas: ['n1'] }, /from 1 node: cluster DNS/, /network/],
      ['an air gap', { settings: { outsideName: null } }, /cluster DNS/, /outside/],
      ['node-level DNS', { nodeCache: 'instead' }, /cluster DNS/, / of /],
      ['Windows nodes', { windowsNodes: 4 }, /from 3 of 7 nodes/, /7 kubelets/],
      ['old agents', { oldAgents: true }, /the pod network/, / of /],
      ['a pool for each node', { settings: { poolLabels: ['kubernetes.io/hostname'] } }, /cluster DNS/, /network/],
    ]),
  )('stays so with %s, and claims no more than it did', async (_, layout, named, unnamed) => {
    const { checked } = await watch(await healthyModel({ nodes: 3, ...layout }), []).hold('quiet', 20, exactly([]));
    expect(checked).toMatch(named);
    expect(checked).not.toMatch(unnamed);
  });

  test('ends when the inventory has been stale for a minute, in a sweep too, and then returns', async () => {
    const model = await healthyModel({ nodes: 3 });
    const staleSince = model.cluster.clock.now();
    const thaw = show(model, () => ({ staleSince }));
    await watch(model, []).hold('a short absence', 60, exactly([]));
    const report = buildReport(await model.tick());
    expect(report).toMatchObject({ status: 'unknown', doubts: [expect.stringContaining('out of date')] });
    expect(report.checked).toBeUndefined();
    expect(await ask(model, { nodes: ['n2'] })).toMatchObject({ status: 'unknown', verdict: 'unknown' });
    thaw();
    await watch(model, []).until('back', 20, exactly([]));
  });

  slowTest.each([
    ["the API's Service", { filter: ({ port }) => port === PORTS.api || port === PORTS.apiServer }],
    ['the pod network', agentRollout],
  ])('is not said while a stale inventory excuses every failure of %s', async (check, fault) => {
    const model = await healthyModel({ nodes: 3 });
    show(model, () => ({ staleSince: model.cluster.clock.now() }));
    model.stage(fault);
    const { status, doubts } = await watch(model, []).hold('excused', 45);
    expect([status, doubts]).toEqual(['unknown', expect.arrayContaining([expect.stringContaining(check)])]);
  });

  slowTest('is not said on the word of host agents', async () => {
    const model = await healthyModel({ nodes: 3 });
    for (const node of ['n2', 'n3']) model.stage(agentPauses(node, 'pod', 60_000));
    expect((await watch(model, []).hold('paused', 30)).doubts).toContain('Reports come from 1 of 3 pod agents.');
  });

  slowTest('is still said where a mute covers an essential check', async () => {
    const model = await healthyModel({
      nodes: 3,
      settings: { mutes: [{ code: 'dns-upstream-timeout', reason: 'known' }] },
    });
    model.stage(upstreamAnswers('silence'));
    expect((await watch(model, []).hold('muted', 45)).status).toBe('healthy');
  });
});

async function ask(model, asked) {
  const request = { nodes: [], names: [], namespaces: [], ...asked };
  return buildReport(await createSweeps(model.world).start(request, ''), request);
}

async function started(layout = {}, ...faults) {
  const model = createModel({ nodes: 3, ...layout });
  await model.advance(0);
  for (const fault of faults) model.stage(fault);
  for (let ms = 0; ms < 15_000; ms += 500) await model.advance(500);
  return model;
}

const gist = ({ verdict, asked }) => [verdict, ...asked.map(({ name, status }) => `${name} ${status}`)];

describe('what was asked about', () => {
  test('is answered one by one, and a sweep of everything has no answers', async () => {
    const model = await started({ hosts: 2 });
    const names = ['web1.shop', 'kubernetes.default', 'h1.example.com', 'n3'];
    const report = await ask(model, { nodes: ['n2'], names, namespaces: ['shop'] });
    expect(gist(report)).toEqual(['healthy', ...['n2', ...names, 'shop'].map((name) => `${name} healthy`)]);
    expect(report.asked.at(-1).summary).toBe('Of its 3 Service names and 2 ingress hosts, 5 passed.');
    expect(report.asked[2].resolvedTo).toEqual(['10.96.0.1']);
    expect(await ask(model, {})).not.toHaveProperty('asked');
  });

  test.each([
    ['NotReady', { ready: false }],
    ['being removed', { leaving: true }],
    ['Windows', { unsupported: 'a Windows node' }],
  ])('has no answer on a node that is %s', async (why, change) => {
    const model = await started();
    show(model, nodesWith(change, 'n3'));
    const report = await ask(model, { nodes: ['n3', 'n1'], names: ['n3'] });
    expect([report.status, ...gist(report)]).toEqual(['healthy', 'unknown', 'n3 unknown', 'n1 healthy', 'n3 unknown']);
    expect(report.asked[0].summary).toContain(why);
  });

  test.each(
    sample([
      ['a cut overlay', overlayCut(around('n3')), 'healthy'],
      ['a missing name', nodeRecord('nxdomain', 'n3'), 'healthy'],
      ['a silent upstream', upstreamAnswers('silence'), 'degraded'],
    ]),
  )('fails on the nodes that %s hits', async (_, fault, other) => {
    const report = await ask(await started({}, fault), { nodes: ['n1', 'n3'] });
    expect(gist(report)).toEqual(['degraded', `n1 ${other}`, 'n3 degraded']);
    expect(report.asked[1].findings).toEqual([report.findings[0].id]);
  });

  test('has no answer on a node whose agent is silent', async () => {
    const report = await ask(await started({}, agentPauses('n3', 'host', 90_000)), { nodes: ['n3'] });
    expect(report.asked[0].status).not.toBe('healthy');
  });

  test('may be healthy where node names do not resolve and nothing uses them', async () => {
    const model = await started({ dialsByAddress: true }, nodeRecord('nxdomain', 'n3'));
    const report = await ask(model, { nodes: ['n3'] });
    expect(gist(report)).toEqual(['healthy', 'n3 healthy']);
    expect(report.asked[0].summary).not.toContain('its name');
  });

  test('fails with a host, and so does its namespace', async () => {
    const model = await started({ hosts: 2 });
    model.cluster.hosts.delete('h1.example.com');
    const report = await ask(model, { names: ['h0.example.com', 'h1.example.com'], namespaces: ['shop', 'default'] });
    expect([report.status, ...gist(report)]).toEqual([
      ...['healthy', 'degraded'],
      ...['h0.example.com healthy', 'h1.example.com degraded', 'shop degraded', 'default healthy'],
    ]);
  });

  test('is not called healthy when nothing of it was probed', async () => {
    const model = await started({ settings: { excludedNamespaces: ['kube-system'] } });
    const headless = (it) => (it.name === 'web1' ? { ...it, clusterIps: [], readyEndpoints: 0 } : it);
    show(model, ({ services }) => ({ services: services.map(headless) }));
    const { asked } = await ask(model, {
      names: ['web1.shop', 'kube-dns.kube-system'],
      namespaces: ['kube-system', 'shpo', 'shop'],
    });
    expect(asked).toMatchObject([
      { status: 'unknown', summary: expect.stringContaining('no ready pod') },
      { status: 'unknown', summary: expect.stringContaining('excludes') },
      { status: 'unknown', summary: expect.stringContaining('excludes') },
      { status: 'unknown', empty: true },
      { status: 'healthy', summary: 'Of its 2 Service names, 2 passed. 1 more had no record to check.' },
    ]);
  });

  slowTest('says which of 500 hosts the budget did not reach, and its advice works', async () => {
    const model = await started({ hosts: 500 });
    const report = await ask(model, { namespaces: ['shop'] });
    const [{ summary, advice, unchecked }] = report.asked;
    const { checked } = report.coverage.hosts;
    expect([report.status, report.verdict, unchecked.length]).toEqual(['healthy', 'unknown', 500 - checked]);
    expect(summary).toContain(`${500 - checked} went unchecked`);
    expect(report.checked).toContain(`${checked} of 500 ingress hosts`);
    const size = Number(/at most (\d+) at a time/.exec(advice)[1]);
    expect((await ask(model, { names: unchecked.slice(0, size) })).verdict).toBe('healthy');
  });
});

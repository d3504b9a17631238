import { describe, expect, test } from 'vitest';
import { isUnder } from '../../core/basics/names.ts';
import { createBudget } from '../../core/loop/budget.ts';
import { sweep } from '../../core/loop/sweep.ts';
import { SWEEP_BURST_SECONDS } from '../../core/loop/sweep-rates.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { DOMAIN } from './cluster.ts';
import { createRandom } from './random.ts';
import { sample } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const changed = (change) => ({
  stage(cluster) {
    change(cluster);
    cluster.changed();
    return () => {};
  },
});
const corefile = (from, to) =>
  changed(({ dnsConfig }) => {
    dnsConfig.corefile = dnsConfig.corefile.replace(from, to);
  });
const METERED = corefile('resolv.conf', 'resolv.conf {\n max_concurrent 1000\n }\n prometheus :9153');
const cluster = { nodes: 3, given: [METERED] };

function failing(reply, share, load, nodes = ['n2']) {
  const random = createRandom(7);
  const fails = (name) => (reply === 'silence' || !isUnder(name, DOMAIN)) && random() < share;
  return {
    load: (node) => (nodes.includes(node) ? load : undefined),
    replica: (node, name) => (nodes.includes(node) && fails(name) ? reply : undefined),
  };
}
const rejecting = (reply, share, nodes?) =>
  failing(reply, share, { queries: 2000, rejected: 2000 * share, upstreamReplies: 100 }, nodes);
const dropping = (share) => failing('silence', share, { queries: 2000 });

describe('dns-overloaded', () => {
  test.each(
    sample([
      ['nearly all outside names refused', rejecting('refused', 0.95), ['n2']],
      ['SERVFAIL from every replica', rejecting('servfail', 0.5, ['n1', 'n2']), ['n1', 'n2']],
      ['a few rejections', rejecting('refused', 0.02), ['n2']],
      ['a third dropped', dropping(0.3), ['n2']],
      ['most dropped', dropping(0.7), ['n2']],
    ]),
  )('%s', async (_, fault, nodes) => {
    const report = await play({
      ...cluster,
      faults: [fault],
      expect: [{ code: 'dns-overloaded', nodes }],
      openSeconds: 45,
    });
    expect(report.findings[0].fix).toContain("only CoreDNS's log names clients");
  });

  test('is named by a sweep', async () => {
    const model = await healthyModel(cluster);
    model.stage(rejecting('refused', 0.95));
    const request = { nodes: [], names: [], namespaces: [] };
    const report = buildReport(await sweep(model.world, request, createBudget(SWEEP_BURST_SECONDS)));
    expect(differences(report, [{ code: 'dns-overloaded', nodes: ['n2'] }])).toEqual([]);
  });

  const full = { queries: 900, rejected: 400, upstreamReplies: 0, failedHealthChecks: 1 };
  test.each(
    sample([
      ['dns-upstream-timeout', { ...failing('refused', 0.5, full, ['n1', 'n2']), upstream: () => 'silence' }],
      ['dns-upstream-timeout', { upstream: () => 'refused', load: () => ({ queries: 2000, refused: 900 }) }],
      ['dns-replica-down', failing('silence', 1, { queries: 2000 })],
    ]),
  )('leaves a busy replica to %s where that is the fault', async (code, fault) => {
    await play({ ...cluster, faults: [fault], expect: [{ code }] });
  });
});

describe('the load in the report', () => {
  test('of a busy replica that answers is shown, with no finding', async () => {
    const model = await healthyModel({ ...cluster, loss: 0.001 });
    model.stage({ load: (node) => ({ queries: node === 'n2' ? 950 : 50, servfail: 2 }) });
    await watch(model, []).hold('busy', 30);
    expect((await watch(model, []).until('settled', 10, exactly([]))).dnsReplicas).toMatchObject([
      { node: 'n2', queriesPerSecond: 950, errorsPerSecond: 2, share: 0.95 },
      { node: 'n1', queriesPerSecond: 50, share: 0.05 },
    ]);
  });

  test('is not checked behind a closed port, and then no share is given', async () => {
    const closed = { reload: (node) => (node === 'n1' ? 'closed' : undefined) };
    const report = await watch(await healthyModel({ nodes: 3, given: [METERED, closed] }), []).hold('closed', 10);
    expect(report.dnsReplicas.map(({ share, notChecked }) => [share, notChecked])).toEqual([
      [undefined, undefined],
      [undefined, 'its metrics port gave no metrics'],
    ]);
  });
});

describe('dns-fragile', () => {
  test.each(
    sample([
      ['one replica', { replicas: ['n2'] }, 'because it has one replica.'],
      ['replicas on one node', { replicas: ['n1', 'n1'] }, 'because all its replicas are on n1.'],
      ['no lameduck', { given: [corefile('lameduck 5s', '')] }, 'because its Corefile has no lameduck.'],
      ['a cluster of one node', { nodes: 1, replicas: ['n1'] }, undefined],
    ]),
  )('%s', async (_, layout, words) => {
    const report = await watch(await healthyModel({ nodes: 3, ...layout }), []).hold('quiet', 15, exactly([]));
    const found = report.findings.find(({ code }) => code === 'dns-fragile');
    expect(found?.summary.replace(/.*, /, '')).toBe(words);
  });
});

// Faults that come and go.
import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { dnsRollout, outage } from './events.ts';
import * as fault from './faults.ts';
import { around, comesAndGoes, overlayCut } from './faults.ts';
import * as deep from './faults-in-depth.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, sameFindings, watch } from './scenario.ts';

const OPEN_SECONDS = 90;
const CUT = { code: 'overlay-broken', nodes: ['n3'] };
const isIntermittent = ({ findings }) => (findings.some(({ rhythm }) => rhythm) ? [] : ['not intermittent']);

async function opened(staged, wanted, layout = {}) {
  const model = await healthyModel({ nodes: 3, loss: 0.001, ...layout });
  const watching = watch(model, [wanted]);
  const heal = model.stage(staged);
  const judge = (assessment) => [...exactly([wanted])(assessment), ...isIntermittent(assessment)];
  return { model, watching, heal, report: await watching.until('opening', OPEN_SECONDS, judge) };
}

test.each(
  sample([
    ['overlay-broken', 8, 16, overlayCut(around('n3')), ['n3']],
    ['overlay-broken', 5, 10, overlayCut(around('n2')), ['n2']],
    ['overlay-broken', 5, 30, overlayCut(around('n2')), ['n2']],
    ['overlay-broken', 8, 60, overlayCut(around('n3')), ['n3']],
    ['overlay-broken', 25, 50, overlayCut(around('n1')), ['n1']],
    ['overlay-broken', 8, 16, overlayCut(fault.everywhere), ['n1', 'n2', 'n3']],
    ['overlay-broken', 8, 16, overlayCut(around('n7')), ['n7'], { nodes: 20 }],
    ['node-path-blocked', 8, 16, fault.underlayCut(around('n2')), ['n2']],
    ['forwarding-off', 8, 16, deep.forwardingOff('n2'), ['n2']],
    ['pod-route-missing', 8, 16, deep.routesMissing('n3'), ['n3']],
    ['packet-loss', 8, 16, deep.packetLoss(0.2, around('n3')), ['n3']],
    ['dns-replica-down', 5, 30, fault.replicaDeaf('n2'), ['n2']],
    ['dns-no-endpoints', 8, 16, fault.dnsScaledToZero, []],
    ['dns-upstream-timeout', 5, 20, fault.upstreamAnswers('silence'), []],
    ['search-domain-stalls', 5, 20, fault.zoneAnswers('servfail'), []],
    ['service-proxy-broken', 8, 16, deep.proxyDrops(1, 'n3'), ['n3']],
  ]),
)(
  '%s for %i s in every %i opens, says how often, and stays open between episodes',
  async (code, seconds, every, staged, nodes, layout = {}) => {
    const { watching, heal, report } = await opened(comesAndGoes(staged, seconds, every), { code, nodes }, layout);
    const held = await watching.hold('between episodes', Math.max(60, 2 * every), sameFindings(report));
    const [, told] = /intermittent: .* about every (\d+) s\.$/.exec(held.findings[0].summary);
    expect(Math.abs(told - every)).toBeLessThanOrEqual(3);
    heal();
    await watching.until('clearing', Math.max(60, 2 * every), exactly([]));
  },
);

slowTest('every sweep gives the finding, wherever it falls', async () => {
  const { model } = await opened(comesAndGoes(overlayCut(around('n3')), 8, 16), CUT);
  const sweeps = createSweeps({ ...model.world, sleep: model.tick }, model);
  for (let pause = 1; pause < 8; pause++) {
    const swept = await sweeps.start({ nodes: [], names: [], namespaces: [] }, '');
    expect(differences(buildReport(swept), [CUT])).toEqual([]);
    await watch(model, [CUT]).hold('between sweeps', pause);
  }
});

slowTest('it stays open through a restart of the aggregator', async () => {
  const { model, watching, report } = await opened(comesAndGoes(overlayCut(around('n3')), 8, 16), CUT);
  await model.restart(5000);
  await watching.hold('after the restart', 90, sameFindings(report));
});

slowTest('a fault that comes to stay is no longer called intermittent, and clears as soon as any other', async () => {
  const { model, watching, heal } = await opened(comesAndGoes(overlayCut(around('n3')), 8, 16), CUT);
  heal();
  const mend = model.stage(overlayCut(around('n3')));
  const { findings } = await watching.hold('staying', 80);
  expect(findings[0].summary).not.toContain('intermittent');
  mend();
  await watching.until('clearing', 25, exactly([]));
});

slowTest.each([
  ['search-domain-stalls', fault.zoneAnswers('servfail'), []],
  ['dns-no-endpoints', fault.dnsScaledToZero, []],
  ['overlay-broken', overlayCut(around('n3')), ['n3']],
])('%s that someone stages and mends six times clears within a minute each time', async (code, staged, nodes) => {
  const model = await healthyModel({ nodes: 3 });
  const watching = watch(model, [{ code, nodes }]);
  for (const pause of [4, 20, 2, 35, 9, 1]) {
    const mend = model.stage(staged);
    await watching.until('opening', 30, exactly([{ code, nodes }]));
    mend();
    await watching.until('clearing', 50, exactly([]));
    await watch(model, []).hold('mended', pause);
  }
});

slowTest.each([
  ['one outage of 5 s', [outage(5000)]],
  ['one outage of 8 s', [outage(8000)]],
  ['a cut of 1 s in every 20', [comesAndGoes(overlayCut(around('n3')), 1, 20)]],
  ['one DNS rollout after another', [comesAndGoes(dnsRollout, 1, 25)]],
])('%s gives no finding', async (_, events) => {
  const model = await healthyModel({ nodes: 3, loss: 0.001 });
  for (const each of events) model.stage(each);
  await watch(model, []).hold('quiet', 120);
});

slowTest.each([6, 8])(
  'two different short faults of %i s on the same paths are not one that comes and goes',
  async (on) => {
    const model = await healthyModel({ nodes: 3 });
    const quiet = watch(model, []);
    for (const each of [overlayCut(around('n2')), fault.replicaDeaf('n2')]) {
      const heal = model.stage(each);
      await quiet.hold('the fault', on);
      heal();
      await quiet.hold('after it', 45);
    }
  },
);

slowTest.each([3, 4, 10])(
  'the episodes of an earlier fault on the same paths do not keep a finding open (seed %i)',
  async (seed) => {
    const cut = { code: 'overlay-broken', nodes: ['n2'] };
    const deaf = { code: 'dns-replica-down', nodes: ['n2'] };
    const { model, watching, heal } = await opened(comesAndGoes(overlayCut(around('n2')), 8, 16), cut, { seed });
    await watching.hold('the cut', 30);
    heal();
    await watching.until('clearing', 60, exactly([]));
    const mend = model.stage(comesAndGoes(fault.replicaDeaf('n2'), 5, 20));
    const next = watch(model, [deaf]);
    await next.until('opening', OPEN_SECONDS, exactly([deaf]));
    await next.hold('the deaf replica', 25);
    mend();
    await next.until('clearing', 60, exactly([]));
  },
);

slowTest('lookups that failed during a rollout of cluster DNS are no earlier episode of a short fault', async () => {
  const model = await healthyModel({ nodes: 3 });
  const quiet = watch(model, []);
  for (const isRollout of [true, false]) {
    const heal = model.stage(fault.replicaDeaf('n1', 'n2'));
    await quiet.hold('the fault', 4);
    if (isRollout) model.cluster.addReplica('n1');
    await quiet.hold('the fault', 4);
    heal();
    await quiet.hold('after it', 70);
  }
});

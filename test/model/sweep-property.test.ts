import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { reportText } from '../../core/report/report-text.ts';
import { describe, forbiddenFindings } from '../cluster/report.ts';
import { faultsAtOnce, seeds } from './generated.ts';
import { smallSample } from './sample.ts';
import { healthyModel } from './scenario.ts';

test.each(smallSample(seeds(6).map(faultsAtOnce), 2))('a sweep blames nothing else: %s', async (_, layout, planted) => {
  const model = await healthyModel(layout);
  const sweeps = createSweeps(model.world);
  async function sweepAfter(seconds, when, allowed) {
    const until = model.cluster.clock.now() + seconds * 1000;
    while (model.cluster.clock.now() < until) await model.tick();
    const report = buildReport(await sweeps.start({ nodes: [], names: [], namespaces: [] }, when));
    expect.soft(forbiddenFindings(report, allowed).map(describe), `${when}\n${reportText(report)}`).toEqual([]);
  }

  const expected = planted.map((each) => each.expect);
  const heals = planted.map(({ fault }) => model.stage(fault));
  await sweepAfter(0, 'as the faults begin', expected);
  await sweepAfter(20, 'while they last', expected);
  for (const heal of heals) heal();
  await sweepAfter(0, 'as they end', expected);
  await sweepAfter(20, 'after healing', []);
});

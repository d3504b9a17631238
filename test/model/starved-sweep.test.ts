// Sweeps whose probes get little time, beside continuous probing that has had plenty.
import { expect, test } from 'vitest';
import { outOfTimeNote } from '../../core/loop/out-of-time.ts';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { upstreamAnswers } from './faults.ts';
import { createModel } from './model.ts';
import { slowTest } from './sample.ts';

const CODE = 'dns-upstream-timeout';
const EVERYTHING = { nodes: [], names: [], namespaces: [] };
const codesOf = ({ findings }) => findings.filter(({ severity }) => severity !== 'info').map(({ code }) => code);

async function withUpstreamSilent() {
  const model = createModel({ nodes: 3 });
  for (let ticks = 0; ticks < 20; ticks++) await model.tick();
  const heal = model.stage(upstreamAnswers('silence'));
  for (let ticks = 0; ticks < 100 && !codesOf(await model.tick()).includes(CODE); ticks++);
  expect(model.tracked().map(({ finding }) => finding.code)).toContain(CODE);
  return { model, heal };
}

/** The probes that `starves` picks never give the sweep a result. */
async function sweep(model, starves, { monitor = model, sleep = model.tick, deadline = undefined } = {}) {
  const run = async (probe) => (starves(probe) ? undefined : model.world.run(probe));
  return buildReport(
    await createSweeps({ ...model.world, run, sleep }, monitor).start(EVERYTHING, '', undefined, deadline),
  );
}

const asksOutside = ({ purpose }) => purpose === 'outside';

test('a starved sweep says that it ran out of time, and gives the open finding whose probes still fail', async () => {
  const { model } = await withUpstreamSilent();
  const alone = await sweep(model, asksOutside, { monitor: null });
  expect([alone.status, codesOf(alone)]).toEqual(['unknown', []]);
  expect(alone.doubts[0]).toMatch(/^The sweep ran out of time after 14 s\.$/);

  const report = await sweep(model, asksOutside);
  expect([report.status, codesOf(report)]).toEqual(['degraded', [CODE]]);
  expect(report.findings[0].evidence[0]).toContain('comes from continuous probing');
  expect(outOfTimeNote(report.notChecked).reason).toMatch(/ran out of time.*dns-upstream-timeout.*still fail/);
});

slowTest('failures that an open finding explains are not called unexplained, or blamed on a lesser cause', async () => {
  const { model } = await withUpstreamSilent();
  // A starved agent garbles the lookups that would have shown the cause.
  const run = async (probe) => ({
    ...(await model.world.run(probe)),
    ...(asksOutside(probe) && { ending: 'malformed' }),
  });
  const start = (monitor) => createSweeps({ ...model.world, run, sleep: model.tick }, monitor).start(EVERYTHING, '');
  expect(codesOf(await start(undefined))).toEqual(['kubelet-unreachable', 'unexplained-failure']);
  expect(codesOf(await start(model))).toEqual([CODE]);
});

slowTest('a starved sweep does not call a healed cluster broken, though the finding is still open', async () => {
  const { model, heal } = await withUpstreamSilent();
  heal();
  const report = await sweep(model, ({ kind }) => kind === 'echo', { sleep: model.advance });
  expect(model.tracked().map(({ finding }) => finding.code)).toContain(CODE);
  expect(codesOf(report)).toEqual([]);
  expect(outOfTimeNote(report.notChecked).reason).toMatch(/dns-upstream-timeout.*pass again/);
});

slowTest('a sweep with no result yet neither repeats an open finding nor says healthy', async () => {
  const { model } = await withUpstreamSilent();
  const report = await sweep(model, () => true, { sleep: model.advance, deadline: 0.05 });
  expect([report.status, codesOf(report)]).toEqual(['unknown', []]);
  expect(report.doubts[0]).toMatch(/ran out of time.*dns-upstream-timeout.*neither confirm nor rule out/);
});

slowTest('a sweep that finishes on a healed cluster says healthy at once', async () => {
  const { model, heal } = await withUpstreamSilent();
  heal();
  const report = await sweep(model, () => false, { sleep: model.advance });
  expect([report.status, outOfTimeNote(report.notChecked)]).toEqual(['healthy', undefined]);
});

import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { around, overlayCut } from '../model/faults.ts';
import { createModel } from '../model/model.ts';
import { assessHosts, assessNodes } from './assessments.ts';
import { expectText, photograph, useBrowser } from './browser.ts';
import { serveStill } from './still-server.ts';

const open = useBrowser();

async function sweepFor(page, name) {
  await page.fill('#start-sweep input', name);
  await page.click('#start-sweep button');
}

test('a sweep answers for the name with what it resolved to, and a tenant finding is explained', async () => {
  const hosts = await assessHosts(3, 'h2.example.com');
  const page = await open((await serveStill(hosts, { sweeps: { running: () => [], start: async () => hosts } })).url);
  await expectText(page, '.status', /1 tenant finding\s+A tenant finding is about one team's/);
  await sweepFor(page, 'h1.example.com');
  await expectText(page, '#sweep-result', /^No fault found with h1\.example\.com.*It resolved to 11\.0\.0\.1\./s);
  await sweepFor(page, 'h2.example.com');
  await expectText(page, '#sweep-result', /^Failing: h2\.example\.com.*host-record-missing/s);
  expect(await page.innerText('#sweep-result')).not.toMatch(/is healthy|resolved to/);
  expect(await page.locator('#sweep-result .mark.ok').count()).toBe(0);
  await photograph(page, 'failing-name', false);
});

test('a sweep that runs out of time links to what is open, and its card goes once that has ended', async () => {
  const broken = await assessNodes(3, overlayCut(around('n3')));
  const model = createModel({ nodes: 3 });
  model.stage(overlayCut(around('n3')));
  while ((await model.tick()).findings.every(({ severity }) => severity === 'info'));
  const starved = createSweeps({ ...model.world, run: async () => undefined, sleep: model.tick }, model);
  let [report, ended] = [buildReport(broken), []];
  const page = await open(
    (await serveStill(broken, { sweeps: starved, report: () => report, recent: () => ended })).url,
  );
  await sweepFor(page, '');
  await expectText(page, '#sweep-result', /The sweep ran out of time.*Open now: overlay-broken/s);
  await expectText(page, '#sweep .finding', 'overlay-broken');
  await photograph(page, 'out-of-time', false);
  await page.click('#open-now a');
  await expectText(page, '#findings .finding[open]:focus-within', 'overlay-broken');

  const generatedAt = new Date(model.cluster.clock.now() + 20_000).toISOString();
  ended = report.findings.map((finding) => ({ ...finding, until: generatedAt }));
  report = { ...report, generatedAt, status: 'healthy', findings: [] };
  await page.clock.fastForward(3000);
  await expectText(page, '#sweep-result', /out of date.*overlay-broken ended/s);
  expect(await page.locator('#sweep .failing').count()).toBe(0);
  await photograph(page, 'overtaken', false);
});

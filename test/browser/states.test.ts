import { expect, test } from 'vitest';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { RunningSweep, Sweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { around, overlayCut } from '../model/faults.ts';
import { assessRecording } from '../tools/prometheus-fixtures.ts';
import { assessHosts, assessNodes, assessSearchWildcard, assessStart } from './assessments.ts';
import { expectText, photograph, useBrowser } from './browser.ts';
import { serveStill, TOKEN } from './still-server.ts';

const open = useBrowser();
const healthy = await assessNodes(3);
const broken = await assessNodes(3, overlayCut(around('n3')));

test('the one broken node of 1,000 stands out, and any other is a click away', async () => {
  const page = await open((await serveStill(await assessNodes(1000, overlayCut(around('n500'))))).url);
  await expectText(page, '.node[open]', /n500\s+blamed/);
  expect(await page.locator('#map .mark').count()).toBe(1000);
  expect(await page.locator('#map .failing').getAttribute('title')).toBe('n500: failing');
  expect((await page.locator('#map').boundingBox())?.height).toBeLessThan(400);
  await photograph(page, 'thousand');
  await page.click('[data-node=n777]');
  await expectText(page, '.node[open]:focus-within', /n777.*Pair/s);
});

test('a host shows its chain, broken at the record', async () => {
  const page = await open((await serveStill(await assessHosts(3, 'h2.example.com'))).url);
  await expectText(page, '.host[open] .chain', /Object.*Address.*Record.*Connection.*Challenge.*Certificate.*Backend/s);
  await expectText(page, '.host[open] .chain > .failing', /Record\s+failing/);
  await expectText(page, '.host[open] .body', /host-record-missing.*Fix: \w/s);
  await page.fill('#search-hosts', 'absent');
  await expectText(page, '#hosts', 'No host matches');
});

test('a host shows its days left, and an expired certificate breaks its chain there', async () => {
  const page = await open((await serveStill(await assessHosts(3, 'h2.example.com', 'expired'))).url);
  await expectText(page, '.host[open] .chain > .failing', /Certificate\s+failing.*serves one that expired 3 days ago/s);
  await expectText(page, '.host[open] .body', /certificate-served-wrong.*Fix: \w/s);
  expect(await page.locator('.host .expiry').allInnerTexts()).toEqual([
    'certificate expired 3 days ago',
    'certificate expires in 80 days',
    'certificate expires in 80 days',
  ]);
  await photograph(page, 'certificate');
});

test.each([
  ['dns-upstream-timeout', async () => assessRecording('upstream-silent-with-hosts')],
  ['search-domain-wildcard', assessSearchWildcard],
])("under %s, a host's row agrees with the findings", async (code, assess) => {
  const page = await open((await serveStill(await assess())).url);
  await expectText(page, '#findings', code);
  await expectText(page, '.host[open] .chain > .failing', /Record\s+failing/);
  await expectText(page, '.host[open] .code', code);
  await photograph(page, code);
});

test('by keyboard alone: a sweep shows its progress and result, and a finding folds', async () => {
  const running: RunningSweep[] = [];
  let finish: (swept: Assessment) => void = () => {};
  const sweeps: Sweeps = {
    running: () => running,
    start(_, id) {
      running.push({ id, startedAt: '', planned: 40, done: 10, undecided: 2 });
      return new Promise((resolve) => {
        finish = resolve;
      });
    },
  };
  const page = await open((await serveStill(broken, { sweeps })).url);
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.waitForSelector('.finding[open]');
  await press('Tab');
  for (let tabs = 0; tabs < 10 && (await page.innerText(':focus')) !== 'Sweep now'; tabs++) await press('Tab');
  await press('Enter');
  await expectText(page, '#sweep', '10 of 40 probes done, confirming 2 failures');
  expect(await page.getAttribute('progress', 'value')).toBe('10');
  await press('Enter');
  finish(broken);
  await expectText(page, '#sweep', /degraded.*overlay-broken/s);
  expect(running).toHaveLength(1);
  await photograph(page, 'sweep');

  await press('Tab', 'Enter');
  expect(await page.locator('#sweep').count()).toBe(0);
  await press('Tab', 'Enter');
  // Redrawing must undo neither the fold nor the focus.
  await page.clock.fastForward(20_000);
  await expectText(page, 'h1', 'stale');
  await expectText(page, ':focus', 'overlay-broken');
  expect(await page.locator('.finding[open]').count()).toBe(0);
});

test('a sweep for a name answers for that name, not for the cluster', async () => {
  const sweeps: Sweeps = { running: () => [], start: async () => healthy };
  const page = await open((await serveStill(healthy, { sweeps })).url);
  await expectText(page, 'h1', 'The cluster is healthy');
  await page.fill('#start-sweep input', 'unprobed.example.com');
  await page.keyboard.press('Enter');
  await expectText(page, '#sweep-result', /^Could not tell: unprobed.example.com.*Sweep again/s);
  expect(await page.locator('#sweep-result .mark.ok').count()).toBe(0);
  await photograph(page, 'answer');
});

test('it follows the light or dark preference, and fits a phone', async () => {
  const page = await open((await serveStill(broken)).url, { viewport: { width: 380, height: 800 } });
  const red = (property: string): Promise<number> =>
    page.evaluate(`Number(getComputedStyle(document.body).${property}.match(/\\d+/)[0])`);
  await page.waitForSelector('.finding');
  expect((await red('backgroundColor')) - (await red('color'))).toBeGreaterThan(150);
  await page.emulateMedia({ colorScheme: 'dark' });
  expect((await red('color')) - (await red('backgroundColor'))).toBeGreaterThan(150);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(380);
  await photograph(page, 'phone');
});

test('before any result it does not say healthy', async () => {
  const page = await open((await serveStill(await assessStart())).url);
  await expectText(page, 'h1', 'Cannot tell yet');
  await expectText(page, '#findings', 'too little is known');
  await expectText(page, '#hosts', 'No Ingress');
  await expectText(page, '#history', 'No finding has ended yet');
  expect(await page.locator('.mark.ok').count()).toBe(0);
  await photograph(page, 'empty');
});

test('a healthy report stops passing for one when it is stale, and when the aggregator is gone', async () => {
  const server = await serveStill(healthy);
  const page = await open(server.url);
  await expectText(page, 'h1', 'The cluster is healthy');
  await expectText(page, '#basis', /^Checked from 3 nodes: the pod network/);
  await photograph(page, 'healthy');
  await page.clock.fastForward(20_000);
  await expectText(page, '.status', /This report is stale.*is \d+ s old/s);
  server.stop();
  await page.clock.fastForward(3000);
  await expectText(page, 'header', 'Cut off from the aggregator');
  expect(await page.getAttribute('#start-sweep button', 'aria-disabled')).toBe('true');
  await photograph(page, 'link-lost');
});

test('markup in a finding stays text', async () => {
  const text = '<img src="/picture"><script>document.title="ran"</script>';
  const report = buildReport(broken);
  const fields = {
    summary: text,
    evidence: [text],
    fix: text,
    commands: [text],
    nodes: [text],
    names: [text],
    namespace: text,
  };
  const findings = report.findings.map((finding) => ({ ...finding, ...fields }));
  const recent = () => findings.map((finding) => ({ ...finding, until: report.generatedAt }));
  const page = await open((await serveStill(broken, { report: () => ({ ...report, findings }), recent })).url);
  for (const part of ['.statement', '.finding li', '.fix', '.chip', '#history']) await expectText(page, part, text);
  expect(await page.locator('#app img, #app script').count()).toBe(0);
});

test('where loopback is not trusted, the page comes with a 401 and asks for the token', async () => {
  const { url } = await serveStill(broken, { trustsLoopback: false });
  const response = await fetch(url);
  expect(response.status).toBe(401);
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'sha256-/);
  expect(await response.text()).not.toContain('overlay-broken');

  const page = await open(url);
  await page.fill('#token input', 'wrong');
  await page.keyboard.press('Enter');
  await expectText(page, '#token', 'refused that token');
  await page.fill('#token input', TOKEN);
  await page.keyboard.press('Enter');
  await expectText(page, '#findings', 'overlay-broken');
});

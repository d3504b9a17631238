import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { buildReport } from '../../core/report/report.ts';
import { around, overlayCut } from '../model/faults.ts';
import { assessNodes } from './assessments.ts';
import { expectText, useBrowser } from './browser.ts';
import { serveStill } from './still-server.ts';

const open = useBrowser();
const broken = await assessNodes(3, overlayCut(around('n3')));
const base = buildReport(broken);
const many = Array.from({ length: 40 }, (_, index) => ({
  ...base.findings[0],
  id: `overlay-broken/a b%#"${index}`,
  summary: `Finding ${index}.`,
}));

async function expectOnScreen(page: Page, selector: string): Promise<void> {
  const top = async () => (await page.locator(selector).boundingBox())?.y ?? -1;
  await expect.poll(async () => (await top()) > 0 && (await top()) < 780).toBe(true);
}

test('a section and a finding have addresses, and the finding keeps its own when it ends', async () => {
  let [findings, ended] = [many, []];
  const { url } = await serveStill(broken, { report: () => ({ ...base, findings }), recent: () => ended });
  const page = await open(`${url}/#hosts`);
  await expectOnScreen(page, '#hosts');

  // It is beyond the cards that the page draws by itself.
  await page.goto(`${url}/#finding/${encodeURIComponent(many[35].id)}`);
  await expectText(page, '.finding[open]:focus-within', 'Finding 35.');
  const link = `${url}/${await page.getAttribute('.finding:focus-within .permalink', 'href')}`;
  expect(link).toContain(many[35].since);

  const later = { ...many[35], since: '2026-02-01T00:00:00.000Z', summary: 'A later one.' };
  [findings, ended] = [[later, ...many.slice(0, 20)], [{ ...many[35], until: base.generatedAt }]];
  const tab = await open(link);
  await expectText(tab, '#history details[open]:focus-within', 'Finding 35.');
  await expectOnScreen(tab, '#history details[open]:focus-within');

  await tab.goto(`${url}/#finding/dns-slow/2020-01-01T00:00:00.000Z`);
  await expectText(tab, '#missing', 'dns-slow, which is not open and not in the history');
});

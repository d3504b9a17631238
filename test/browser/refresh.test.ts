// What the reader has done to the page must outlast its refreshes.
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { buildReport } from '../../core/report/report.ts';
import { around, overlayCut } from '../model/faults.ts';
import { assessNodes } from './assessments.ts';
import { expectText, useBrowser } from './browser.ts';
import { serveStill, TOKEN } from './still-server.ts';

const open = useBrowser();
const broken = await assessNodes(12, overlayCut(around('n3')));
const base = buildReport(broken);
const LETTERS = [...'abcdefghij'];

/** A page with a finding for each letter. `show` changes the list, and waits until the page has drawn it. */
async function openFindings(): Promise<{ page: Page; show(ids: string[]): Promise<void> }> {
  const [finding] = base.findings;
  if (!finding) throw new Error('The fault gave no finding.');
  let listed = LETTERS;
  let edition = 0;
  const { url } = await serveStill(broken, {
    report: () => ({
      ...base,
      version: `edition-${edition}`,
      findings: listed.map((id) => ({ ...finding, id, summary: `Finding ${id}`, names: [`${id}.example`] })),
    }),
  });
  const page = await open(url);
  await page.waitForSelector('.finding');
  async function show(ids: string[]): Promise<void> {
    listed = ids;
    edition++;
    await page.clock.fastForward(3000);
    await expectText(page, 'footer', `edition-${edition}`);
  }
  return { page, show };
}

const openFolds = (page: Page): Promise<string[]> => page.locator('.finding[open] .statement').allInnerTexts();
const focusedId = (page: Page): Promise<string> => page.evaluate('document.activeElement.id');

test.each(['with', 'without'])('folds and focus follow a finding that moves, %s moveBefore', async (support) => {
  const { page, show } = await openFindings();
  // Browsers that lack this method drop the focus of an element that is moved.
  if (support === 'without') await page.evaluate('delete Element.prototype.moveBefore');
  await page.click('[data-key=b] summary');
  await page.click('[data-key=e] summary');
  for (const order of ['eabcdfghij', 'abcdfghije', 'jihgfedcba']) {
    await show([...order]);
    expect((await openFolds(page)).sort()).toEqual(['Finding a', 'Finding c', 'Finding e']);
    expect(await page.evaluate('document.activeElement.parentElement.dataset.key')).toBe('e');
  }
  await show([...'abcd']);
  expect(await focusedId(page)).toBe('findings');
});

test('typed text, the caret, selected text and the scroll position outlast a refresh', async () => {
  const { page, show } = await openFindings();
  await page.fill('#start-sweep input', 'shop.example');
  await page.fill('#search-nodes', 'n1');
  await page.fill('#search-findings', 'exmple');
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press('ArrowLeft');
  await show(LETTERS);
  await page.keyboard.type('a');
  expect(await page.inputValue('#search-findings')).toBe('example');
  expect(await page.inputValue('#search-nodes')).toBe('n1');
  expect(await page.inputValue('#start-sweep input')).toBe('shop.example');

  await page.locator('[data-key=f] .statement').selectText();
  await page.evaluate('scrollTo(0, 500)');
  await show(LETTERS);
  expect(await page.evaluate('String(getSelection())')).toBe('Finding f');
  expect(await page.evaluate('scrollY')).toBe(500);
});

test('a token is not called refused while its answer is on the way', async () => {
  const page = await open((await serveStill(broken, { trustsLoopback: false })).url);
  await page.fill('#token input', TOKEN);
  const held = new Promise<() => Promise<void>>((resolve) => {
    void page.route('**/api/v1/report', (route) => resolve(() => route.continue()), { times: 1 });
  });
  await page.keyboard.press('Enter');
  const release = await held;
  expect(await page.innerText('#token')).not.toContain('refused');
  await release();
  await expectText(page, '#findings', 'overlay-broken');
});

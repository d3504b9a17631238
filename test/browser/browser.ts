// One Chromium for a test file, and pages that fail their test on any error or outside request.
import { join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { FLAGS, findChromium } from './chromium.ts';

const PATIENCE_MS = 60_000;

export function useBrowser(): (url: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: FLAGS });
  });
  afterAll(() => browser?.close());

  return async (url, options) => {
    const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, timezoneId: 'UTC', ...options });
    const problems: string[] = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on(
      'request',
      (request) => request.url().startsWith(`${new URL(url).origin}/`) || problems.push(request.url()),
    );
    page.on('console', (message) => {
      // What the policy blocks is logged here. So are the refusals that tests bring about.
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
        problems.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.clock.install();
    await page.goto(url);
    return page;
  };
}

/** Waits until the first match of the selector holds the text. */
export function expectText(page: Page, selector: string, text: string | RegExp): Promise<void> {
  return expect.poll(() => page.locator(selector).first().innerText()).toMatch(text);
}

/** Saves a picture, where SCREENSHOTS names a folder. */
export async function photograph(page: Page, name: string, fullPage = true): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage });
}

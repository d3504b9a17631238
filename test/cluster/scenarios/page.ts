// The page in Chromium, through the port-forward that the manual tells people to run.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { FLAGS } from '../../browser/chromium.ts';
import { forgetAggregator } from '../api.ts';
import { eventually, stopwatch } from '../clock.ts';
import { restart } from '../deploy.ts';
import { ROOT, rolledOut, run } from '../lab.ts';
import { describe } from '../report.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { awaitHealthy } from '../watch.ts';
import { FAULTY } from './common.ts';

const PORT = 8080;
const URL = `http://127.0.0.1:${PORT}/`;
const LIMIT_SECONDS = 60;

/** Gives a function that ends it. */
async function portForward(): Promise<() => Promise<unknown>> {
  const args = ['kubectl', '-n', 'whydns', 'port-forward', 'service/whydns', String(PORT)];
  const child = spawn(join(ROOT, 'test/lab/lab'), args, { stdio: ['ignore', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  const listens = await Promise.race([once(child.stdout, 'data').then(() => true), closed.then(() => false)]);
  ok(listens, 'kubectl port-forward ended before it listened');
  return () => {
    child.kill();
    return closed;
  };
}

async function see(page: Page, selector: string, text: RegExp): Promise<number> {
  const shows = async () => (await page.locator(selector).allInnerTexts()).some((each) => text.test(each));
  return eventually(`${text} in ${selector}`, LIMIT_SECONDS, shows).catch(async (error) => {
    throw new Error(`${error.message}. The page says:\n${await page.innerText('main')}`);
  });
}

async function sweepFor(page: Page, name: string): Promise<void> {
  await page.fill('#start-sweep input', name);
  await page.click('#start-sweep button');
}

/** Gives the link to the finding, as it was while that was open. */
async function followIncident(page: Page, { outcome, roles, act }: Trial): Promise<string> {
  await see(page, 'h1', /The cluster is healthy/);
  await sweepFor(page, 'kubernetes.default');
  await see(page, '#sweep-result', /^Healthy: kubernetes\.default.*resolved to 10\.96\.0\.1\./s);

  await act('stage');
  outcome.verdictSeconds = await see(page, '#findings .finding[open]', RegExp(`overlay-broken.*${roles.faulty}`, 's'));
  await see(page, '#nodes .node', RegExp(`${roles.faulty}\\s+blamed`));
  await see(page, '#sweep-result', /out of date.*become degraded/s);
  outcome.found = outcome.expected.map(describe);
  const link = await page.getAttribute('#findings .finding[open] .permalink', 'href');

  await act('heal');
  outcome.clearSeconds = await see(page, '#history', /overlay-broken/);
  return `${URL}${link}`;
}

async function drive(browser: Browser, trial: Trial): Promise<void> {
  const context = await browser.newContext({ viewport: { width: 1200, height: 800 } });
  const errors: string[] = [];
  context.on('weberror', (each) => errors.push(each.error().message));
  let endForward = await portForward();
  try {
    const page = await context.newPage();
    await page.goto(URL);
    const link = await followIncident(page, trial);

    await restart('aggregator');
    await see(page, 'h1', /Cut off from the aggregator/);
    await rolledOut('whydns', 'deployment/whydns-aggregator');
    forgetAggregator();
    // A port-forward ends with its pod.
    await endForward();
    endForward = await portForward();
    await see(page, 'h1', /The cluster is healthy/);

    const tab = await context.newPage();
    await tab.goto(link);
    await see(tab, '#history details[open]:focus-within', RegExp(`overlay-broken.*${trial.roles.faulty}.*Fix`, 's'));
    if (process.env.SCREENSHOTS) await tab.screenshot({ path: join(process.env.SCREENSHOTS, 'lab.png') });
    deepStrictEqual(errors, []);
  } finally {
    await endForward();
  }
}

export const PAGE: Scenario = {
  name: 'page-by-port-forward',
  fault: 'overlay-cut',
  faultyNode: 'without-dns',
  expect: [{ code: 'overlay-broken', nodes: FAULTY }],
  async judge(trial) {
    const elapsed = stopwatch();
    await run(join(ROOT, 'test/browser/install.sh'), []);
    // Playwright is slow to load, and no other scenario needs it.
    const { chromium } = await import('playwright-core');
    const browser = await chromium.launch({ executablePath: join(ROOT, 'test/lab/chromium'), args: FLAGS });
    await drive(browser, trial).finally(() => browser.close());
    await awaitHealthy(LIMIT_SECONDS);
    console.log(`  the page was driven for ${elapsed().toFixed(0)} s`);
  },
};

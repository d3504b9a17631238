import { expect, onTestFinished, test } from 'vitest';
import { startStagedCluster } from '../../demo/cluster/staged-cluster.ts';
import { FAULTS } from '../../demo/faults.ts';
import { expectText, photograph, useBrowser } from './browser.ts';

const open = useBrowser();

test('a path is shown hop by hop, with the first broken one marked', async () => {
  const cluster = await startStagedCluster();
  onTestFinished(cluster.stop);
  const page = await open(cluster.url);
  await expectText(page, 'h1', 'The cluster is healthy');
  async function ask(target, namespace = '') {
    await page.fill('#start-reach [name=target]', target);
    await page.fill('#start-reach [name=namespace]', namespace);
    await page.click('#start-reach button');
  }

  // On a starved machine an agent misses replies, and the page then says that it is unsure.
  async function askUntil(selector, target, namespace = '') {
    async function attempt() {
      await ask(target, namespace);
      await page.waitForSelector('#reach-result .mark');
      return (await page.locator(selector).count()) === 1 || page.innerText('#reach');
    }
    await expect.poll(attempt, { interval: 1000, timeout: 20_000 }).toBe(true);
  }

  await askUntil('#reach-result .mark.ok', ' HTTP://Shop/ ');
  await expectText(page, '#reach .hops', /name.*10\.96\.0\.30.*backends.*measured from/s);
  await expectText(page, '#reach .gaps', /polic.*credentials/is);
  expect(await page.locator('#reach .first-broken').count()).toBe(0);

  await askUntil('#reach .first-broken', 'shop:80', 'billing');
  await expectText(page, '#reach .first-broken', /name\s+It breaks here/);
  await expectText(page, '#reach .finding[open]', /service-not-found.*Fix\s+.*shop\.default/s);

  await ask('redis://app:secret@<b>shop</b>');
  await expectText(page, '#reach-result', 'No result: "<b>shop<" is not a valid name');

  await cluster.stage(FAULTS['overlay-cut'].change);
  await expectText(page, '#findings .finding[open]', /overlay-broken/);
  await askUntil('#reach .first-broken', 'shop.default.svc.cluster.local.:80');
  await expectText(page, '#reach .finding[open]', /overlay-broken/);
  await photograph(page, 'reach');
});

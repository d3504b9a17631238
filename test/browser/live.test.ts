import { onTestFinished, test } from 'vitest';
import { startStagedCluster } from '../../demo/cluster/staged-cluster.ts';
import { FAULTS } from '../../demo/faults.ts';
import { HOST_FAULTS } from '../../demo/host-faults.ts';
import { expectText, photograph, useBrowser } from './browser.ts';

const open = useBrowser();

test('a fault appears with its evidence and fix, a sweep ends, and once healed it is history', async () => {
  const cluster = await startStagedCluster();
  onTestFinished(cluster.stop);
  const page = await open(cluster.url, { colorScheme: 'dark', viewport: { width: 1100, height: 784 } });
  await expectText(page, 'h1', 'The cluster is healthy');

  await cluster.stage(FAULTS['overlay-cut'].change);
  await expectText(page, '#findings .finding[open]', /Critical\s+overlay-broken.*node2.*Evidence\s+\w.*Fix\s+\w/s);
  await expectText(page, '#nodes .node', /node2\s+blamed/);
  await photograph(page, 'page', false);
  await expectText(page, '#findings .finding[open] .fix', /whydns sweep --node node2/);
  await page.click('#findings .finding[open] .runbook summary');
  await expectText(page, '#findings .finding[open] .runbook', /Confirm it by hand.*nft list ruleset.*Fix it/s);
  await page.click('#start-sweep button');
  await expectText(page, '#sweep-result', /\d+ probes, at /);
  await page.click('#dismiss-sweep');

  await cluster.stage(HOST_FAULTS['redirect-away'].change);
  await expectText(page, '#history', /overlay-broken\s+node2.* to .*\(\d+ s\)/s);
  await expectText(page, '.host[data-key^="app."] summary', /app\./);
  await page.waitForSelector('.host .chain > .failing', { state: 'attached' });
  await photograph(page, 'host');
});

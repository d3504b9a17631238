import { deepStrictEqual, doesNotMatch } from 'node:assert';
import { readFileSync } from 'node:fs';
import { render } from '../../../deploy/helm.ts';
import { readEvidence, readReport } from '../api.ts';
import { eventually, sleep } from '../clock.ts';
import { apply, restart } from '../deploy.ts';
import { kubectl, ROOT, rolledOut, run } from '../lab.ts';
import { withNewAggregator } from '../own-faults/stay-quiet.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { awaitHealthy } from '../watch.ts';

const LIMIT_SECONDS = 90;
/** Long enough for the aggregator to store a delivery, or to repeat one. */
const SETTLE_SECONDS = 6;
const DEPLOYMENT = 'deployment/whydns-aggregator';

function received(): string[] {
  const lines = readFileSync(`${process.env.LAB ?? '/var/tmp/k8s-lab'}/notifications.log`, 'utf8').split('\n');
  const events = lines.slice(0, -1).flatMap((line) => (line ? JSON.parse(line).events : []));
  return events.map(({ event, finding }) => `${event} ${finding.code}`);
}

const receives = (event: string) => eventually(event, LIMIT_SECONDS, async () => received().includes(event));

async function installWithWebhook(): Promise<void> {
  await run(`${ROOT}/test/tools/install-helm.sh`, []);
  const manifest = render({ notifications: { secretName: 'whydns-webhook', format: 'json' } });
  await run(`${ROOT}/test/lab/lab`, ['kubectl', 'apply', '-f', '-'], {}, manifest);
  await withNewAggregator(rolledOut('whydns', DEPLOYMENT));
  await awaitHealthy(LIMIT_SECONDS);
}

async function judge({ act, outcome }: Trial): Promise<void> {
  try {
    await act('stage');
    await installWithWebhook();
    await act('no_replicas');
    outcome.verdictSeconds = await receives('opened dns-no-endpoints');
    await sleep(SETTLE_SECONDS);
    await withNewAggregator(restart('aggregator').then(() => rolledOut('whydns', DEPLOYMENT)));
    await sleep(SETTLE_SECONDS);
    await act('restore_replicas');
    await receives('cleared dns-no-endpoints');

    await act('silence_upstream');
    await receives('opened dns-upstream-timeout');
    deepStrictEqual(received(), ['opened dns-no-endpoints', 'cleared dns-no-endpoints', 'opened dns-upstream-timeout']);
    const outputs = await Promise.all([
      kubectl('-n', 'whydns', 'logs', DEPLOYMENT),
      kubectl('-n', 'whydns', 'get', 'configmaps,events', '-o', 'json'),
      readReport(),
      readEvidence(),
    ]);
    doesNotMatch(JSON.stringify(outputs), /hidden-token|hooks\.corp/);
  } finally {
    await act('heal');
    await apply();
    await withNewAggregator(rolledOut('whydns', DEPLOYMENT));
  }
  outcome.clearSeconds = await awaitHealthy(LIMIT_SECONDS);
}

export const NOTIFICATIONS: Scenario = { name: 'notifications', fault: 'webhook-receiver', expect: [], judge };

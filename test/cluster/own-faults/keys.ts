// Judges of changes to the tokens, certificates and Secret by which agents and the aggregator trust each other.
import { match, ok } from 'node:assert/strict';
import { AGGREGATOR } from '../api.ts';
import { eventually } from '../clock.ts';
import { restart } from '../deploy.ts';
import { checkApiIsGuarded } from '../install.ts';
import { kubectl, rolledOut } from '../lab.ts';
import type { Trial } from '../trial.ts';
import { allWell, awaitAllWell, isUnknown, quietly, recover, withNewAggregator } from './stay-quiet.ts';

/** The aggregator looks at its Secret every 30 s. */
const RECHECK_LIMIT_SECONDS = 45;
/** A kubelet refreshes a mounted ConfigMap every 60 to 90 s. */
const DELIVERY_LIMIT_SECONDS = 110;

const stored = (...objects: string[]) =>
  kubectl('-n', 'whydns', 'get', ...objects, '--ignore-not-found', '-o=jsonpath={..data}');

export async function judgeTokenRotation(trial: Trial): Promise<void> {
  await quietly.during(trial.act('stage'));
  await quietly.during(trial.act('withdraw_old_key'));
  await quietly.during(trial.act('reconnect'));
  await quietly.until('fresh inventory', RECHECK_LIMIT_SECONDS, ({ notChecked }) =>
    notChecked.filter(({ check }) => check === 'changes to the cluster').map(({ reason }) => reason),
  );
  const takesNewToken = () =>
    checkApiIsGuarded().then(
      () => true,
      () => false,
    );
  await quietly.during(eventually('use of the new API token', RECHECK_LIMIT_SECONDS, takesNewToken));
  // This one has never known the old key, so an agent that kept its old token stays out.
  await withNewAggregator(restart('aggregator').then(() => rolledOut('whydns', 'deployment/whydns-aggregator')));
  await recover(trial);
  await quietly.during(trial.act('heal'));
}

export async function judgeRenewal(trial: Trial): Promise<void> {
  await withNewAggregator(trial.act('stage'));
  await awaitAllWell();
  await quietly.during(trial.act('await_renewal'));
  await quietly.until('undisturbed fleet', 0, allWell);
  await quietly.during(trial.act('reconnect'));
  await recover(trial);
  await withNewAggregator(trial.act('heal'));
}

export async function judgeCaRenewal(trial: Trial): Promise<void> {
  await quietly.during(trial.act('stage'));
  const log = await kubectl('-n', 'whydns', 'logs', '-l', AGGREGATOR, '--tail=20');
  match(log, /the CA ends on/, "nothing warns of the CA's end");
  await quietly.during(trial.act('repair'));
  await quietly.during(trial.act('reconnect'));
  await recover(trial);
  await quietly.during(trial.act('heal'));
}

export async function judgeSecretDeleted(trial: Trial): Promise<void> {
  const read = () => stored('secret/whydns-keys', 'configmap/whydns-directory');
  const before = await read();
  ok(before.includes('ca.key'), 'there is no Secret to delete');
  await quietly.during(trial.act('stage'));
  trial.outcome.verdictSeconds = await quietly.during(
    eventually('return of the same keys and directory', RECHECK_LIMIT_SECONDS, async () => (await read()) === before),
  );
  await quietly.during(trial.act('reconnect'));
  await recover(trial);
  await quietly.during(trial.act('heal'));
}

export async function judgeSecretLost(trial: Trial): Promise<void> {
  const before = await stored('secret/whydns-keys');
  await withNewAggregator(trial.act('stage'));
  ok((await stored('secret/whydns-keys')) !== before, 'the old keys survived');
  await quietly.until('admission of blindness', 0, isUnknown);
  await recover(trial, DELIVERY_LIMIT_SECONDS);
  await quietly.during(trial.act('heal'));
}

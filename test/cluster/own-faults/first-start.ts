import { sleep } from '../clock.ts';
import { apply, uninstall } from '../deploy.ts';
import { kubectl } from '../lab.ts';
import type { Trial } from '../trial.ts';
import { withNewAggregator } from './stay-quiet.ts';
import { nameAndClear } from './verdict.ts';

const NODE_GRACE_SECONDS = 120;

/** A new node whose network has never been seen to work is excused, and a fresh lab has no others. */
async function outwaitNodeGrace(): Promise<void> {
  const path = '{.items[*].status.conditions[?(@.type=="Ready")].lastTransitionTime}';
  const readyAtMs = (await kubectl('get', 'nodes', `-o=jsonpath=${path}`)).split(' ').map(Date.parse);
  await sleep(Math.max(0, NODE_GRACE_SECONDS - (Date.now() - Math.max(...readyAtMs)) / 1000));
}

/** Installs whydns in the middle of the outage, so that no agent has ever reached the aggregator. */
export async function judgeFirstStart(trial: Trial): Promise<void> {
  await outwaitNodeGrace();
  await uninstall();
  await withNewAggregator(trial.act('stage').finally(apply));
  await nameAndClear(trial, 'heal');
}

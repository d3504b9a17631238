// With one connection for each node, agents must report through the same faults as with two.
import { AGENTS } from '../lab.ts';
import type { Trial } from '../trial.ts';
import type { Check } from '../watch.ts';
import { admits, all, awaitAllWell, blamesNothing, quietly, recover, withNewAggregator } from './stay-quiet.ts';
import { nameAndClear } from './verdict.ts';

const NOTICE_LIMIT_SECONDS = 25;
const HOLD_SECONDS = 15;

const missesOneAgent: Check = ({ agents }) =>
  agents.reporting === AGENTS - 1 ? [] : [`${agents.reporting} agents report`];

export async function judgeSharing(trial: Trial): Promise<void> {
  const awaitSharing = () => quietly.during(trial.act('await_sharing'));
  await withNewAggregator(trial.act('stage'));
  await awaitAllWell();
  await awaitSharing();
  await quietly.during(trial.act('keep_streams'));

  await trial.act('cut_overlay');
  await nameAndClear(trial, 'undrop');
  const { clearSeconds } = trial.outcome;

  const onlyHostAgentIsMissing = all(
    admits(trial.roles.peer, 'host', /does not report/),
    missesOneAgent,
    blamesNothing,
  );
  await quietly.during(trial.act('freeze_carrier'));
  await quietly.until('a pod agent that reports by itself', NOTICE_LIMIT_SECONDS, onlyHostAgentIsMissing);
  await quietly.hold(HOLD_SECONDS, onlyHostAgentIsMissing);
  await quietly.during(trial.act('thaw_carrier'));
  await awaitAllWell();
  await awaitSharing();

  await withNewAggregator(trial.act('replace_aggregator'));
  await recover(trial);
  trial.outcome.clearSeconds = clearSeconds;
  await awaitSharing();
  await withNewAggregator(trial.act('heal'));
  await awaitAllWell();
}

// Judges of faults in the agents and their connections.
import type { Trial } from '../trial.ts';
import type { Check } from '../watch.ts';
import { admits, all, allWell, awaitAllWell, blamesNothing, isUnknown, quietly, recover } from './stay-quiet.ts';

/** An agent counts as silent after 11 s. */
const NOTICE_LIMIT_SECONDS = 20;
/** Long enough for failing probes to be confirmed and to open a finding. */
const HOLD_SECONDS = 20;

const missesAgents = (node: string): Check =>
  all(admits(node, 'pod', /does not report/), admits(node, 'host', /does not report/));

async function expectGap({ outcome }: Trial, gap: Check): Promise<void> {
  outcome.verdictSeconds = (await quietly.until('admission of the gap', NOTICE_LIMIT_SECONDS, gap)).seconds;
  await quietly.hold(HOLD_SECONDS, all(gap, blamesNothing));
}

export async function judgeHalfOpen(trial: Trial): Promise<void> {
  await quietly.during(trial.act('stage'));
  await recover(trial);
  await quietly.during(trial.act('await_release'));
  await quietly.during(trial.act('heal'));
}

export async function judgePause(trial: Trial): Promise<void> {
  await quietly.during(trial.act('stage'));
  await expectGap(trial, missesAgents(trial.roles.faulty));
  await quietly.during(trial.act('pause_the_rest'));
  await quietly.until('admission of blindness', NOTICE_LIMIT_SECONDS, (report) => [
    ...all(isUnknown, blamesNothing)(report),
    ...(report.agents.reporting > 0 ? ['some agents count as reporting'] : []),
  ]);
  await quietly.during(trial.act('heal'));
  await recover(trial);
}

export async function judgeWrongClock(trial: Trial): Promise<void> {
  await quietly.during(trial.act('stage'));
  await awaitAllWell();
  await quietly.during(trial.act('jump'));
  await quietly.hold(HOLD_SECONDS / 2, allWell);
  await quietly.during(trial.act('exceed_margin'));
  await expectGap(trial, missesAgents(trial.roles.faulty));
  await quietly.during(trial.act('repair'));
  await recover(trial);
  await quietly.during(trial.act('heal'));
}

export async function judgePortTaken(trial: Trial): Promise<void> {
  const cannotListen = admits(trial.roles.faulty, 'host', /cannot listen.*EADDRINUSE/);
  await quietly.during(trial.act('stage'));
  await expectGap(trial, all(cannotListen, allWell));
  await quietly.during(trial.act('heal'));
  await quietly.until('return to the ports', NOTICE_LIMIT_SECONDS, (report) =>
    cannotListen(report).length > 0 ? [] : ['the agent still cannot listen'],
  );
  await recover(trial);
}

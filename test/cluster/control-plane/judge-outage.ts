// The aggregator cannot read the API for a while. It must say so, name a fault all the same, and catch up.
import { ok } from 'node:assert/strict';
import { readEvidence } from '../api.ts';
import { checkSweep } from '../check-sweep.ts';
import { stopwatch } from '../clock.ts';
import { AGENTS } from '../lab.ts';
import { differences, type Report } from '../report.ts';
import type { Trial } from '../trial.ts';
import { watch } from '../watch.ts';
import {
  awaitSteadyNodes,
  awaitStored,
  awaitVerdict,
  checkFollowsChanges,
  healAndClear,
  isMarkedStale,
  lostStarts,
  NODES_READY_LIMIT_SECONDS,
  RECOVERY_LIMIT_SECONDS,
  REPLICAS_WITHDRAWN,
  retryUntil,
  warningsSince,
} from './checks.ts';

/** A watch that is already open runs on for up to 30 s. */
const STALE_LIMIT_SECONDS = 40;
/** Longer than a wrong finding would take to open. */
const QUIET_SECONDS = 30;
/** A minute, and the time for a report to be made and read. */
const HEALTHY_WHILE_STALE_SECONDS = 63;

export interface Outage {
  /** It lasts at least this long. */
  seconds?: number;
  /** A function of the case that changes the cluster unseen, and must give no finding. */
  unseenChange?: string;
  /** The reason of an Event that must arrive once the API server is back. */
  lateEvent?: string;
}

const unmarked = (report: Report) => (isMarkedStale(report) ? [] : ['it is not marked stale']);

/** How a report with no finding has the wrong status, this long after it was first seen to be marked stale. */
function wrongStatus({ status, agents }: Report, markedSeconds: number): string[] {
  const wrong = markedSeconds > HEALTHY_WHILE_STALE_SECONDS ? ['healthy', 'degraded'] : ['degraded'];
  return [
    ...(wrong.includes(status) ? [`status is ${status}, ${Math.round(markedSeconds)} s after the stale mark`] : []),
    ...(agents.reporting === AGENTS ? [] : [`${agents.reporting} agents report, not ${AGENTS}`]),
  ];
}

export async function judgeOutage(trial: Trial, { seconds = 0, unseenChange, lateEvent }: Outage = {}): Promise<void> {
  const { outcome, roles, act } = trial;
  const { expected } = outcome;
  const quiet = watch([]);
  const watching = watch(expected);
  const startMs = Date.now();

  await quiet.during(act('stage'));
  const sinceStaging = stopwatch();
  await quiet.until('stale mark', STALE_LIMIT_SECONDS, unmarked);
  const sinceMark = stopwatch();
  if (unseenChange) {
    await quiet.during(act(unseenChange));
    await quiet.hold(QUIET_SECONDS, unmarked);
  }
  // The first half of a long outage shows that it gives no finding by itself, and is not called healthy.
  await quiet.hold(seconds / 2 - sinceStaging(), (report) => [
    ...unmarked(report),
    ...wrongStatus(report, sinceMark()),
  ]);

  await watching.during(act('break_dns'));
  const findings = await awaitVerdict(trial);
  const swept = await watching.during(checkSweep('sweep', expected, { agents: AGENTS, evidence: true }));
  outcome.sweepSeconds = swept.seconds;
  const stands = (report: Report) => [...differences(report, expected, AGENTS), ...lostStarts(report, findings)];
  await watching.hold(Math.max(1, seconds - sinceStaging()), (report) => [...stands(report), ...unmarked(report)]);

  const recovering = seconds > 0 ? watch([...expected, REPLICAS_WITHDRAWN]) : watching;
  await recovering.during(act('restore'));
  await recovering.until('fresh inventory', RECOVERY_LIMIT_SECONDS, (report) => [
    ...lostStarts(report, findings),
    ...(isMarkedStale(report) ? ['it is still marked stale'] : []),
  ]);
  if (seconds > 0) {
    const { inventory } = (await readEvidence()) as { inventory: { regainedAt?: number } };
    ok(inventory.regainedAt, 'the return of the API server went unnoticed');
    await recovering.during(awaitSteadyNodes());
  }
  await recovering.until('report from all nodes', NODES_READY_LIMIT_SECONDS, stands);
  await watching.during(checkFollowsChanges(roles.bystander));
  await watching.during(awaitStored(findings));
  if (lateEvent) {
    const arrived = async () => (await warningsSince(startMs)).includes(lateEvent);
    await watching.during(retryUntil(`Event ${lateEvent}`, RECOVERY_LIMIT_SECONDS, arrived));
  }
  await healAndClear(trial);
}

// A finding is open and the history has an entry. Both must come through an interruption unchanged.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { aggregatorPod, readReport } from '../api.ts';
import { checkSweep } from '../check-sweep.ts';
import { restart } from '../deploy.ts';
import { AGENTS, lab, rolledOut } from '../lab.ts';
import { differences, type Report } from '../report.ts';
import type { Trial } from '../trial.ts';
import { awaitHealthy, watch } from '../watch.ts';
import {
  awaitStored,
  awaitVerdict,
  CLEAR_LIMIT_SECONDS,
  checkFollowsChanges,
  type DatedFinding,
  healAndClear,
  lostStarts,
  OPEN_LIMIT_SECONDS,
  openFindings,
  RECOVERY_LIMIT_SECONDS,
  REPLICAS_WITHDRAWN,
  retryUntil,
} from './checks.ts';

/** Ends once an aggregator runs again. */
export type Interruption = (trial: Trial, findings: DatedFinding[]) => Promise<void>;

export interface Survival {
  /** The aggregator's container restarts once. */
  kills?: boolean;
  /** Kubernetes may call nodes NotReady meanwhile. */
  unsettlesNodes?: boolean;
}

async function readHistory(): Promise<DatedFinding[]> {
  const curl = ['curl', '-sSf', '-m', '10', '--noproxy', '*', 'http://127.0.0.1:8080/api/v1/history'];
  return JSON.parse(await lab('pod', 'whydns', (await aggregatorPod()).metadata.name, ...curl)).findings;
}

async function makeHistory({ act }: Trial): Promise<void> {
  await act('misconfigure');
  await retryUntil(
    'finding for the history',
    OPEN_LIMIT_SECONDS,
    async () => (await readReport()).status === 'degraded',
  );
  await act('unconfigure');
  await awaitHealthy(CLEAR_LIMIT_SECONDS);
}

/** Waits out a starting aggregator's `unknown`. Its first other report must already hold the findings. */
export async function awaitRestored(findings: DatedFinding[]): Promise<void> {
  let report: Report | undefined;
  await retryUntil('report', OPEN_LIMIT_SECONDS, async () => {
    report = await readReport();
    return report.status !== 'unknown';
  });
  deepStrictEqual(report && lostStarts(report, findings), []);
}

export async function judgeSurvival(
  trial: Trial,
  interrupt: Interruption,
  { kills, unsettlesNodes }: Survival = {},
): Promise<void> {
  const { outcome, roles, act } = trial;
  const { expected } = outcome;
  const watching = watch(expected);
  if ((await readHistory()).length === 0) await makeHistory(trial);
  const history = await readHistory();
  ok(history.length > 0, 'there is no history to lose');

  await watching.during(act('stage'));
  const findings = await awaitVerdict(trial);
  await awaitStored(findings);

  await interrupt(trial, findings);
  await awaitRestored(findings);
  const restoredMs = Date.now();
  await watching.until('fresh confirmation', CLEAR_LIMIT_SECONDS, (report) => [
    ...differences(report, expected, AGENTS),
    ...lostStarts(report, findings),
    ...openFindings(report).flatMap(({ id, confirmedAt }) =>
      Date.parse(confirmedAt) > restoredMs ? [] : `${id} is old`,
    ),
  ]);
  const counts = ({ code }: DatedFinding) => !unsettlesNodes || code !== REPLICAS_WITHDRAWN.code;
  const kept = (await readHistory()).filter(counts);
  deepStrictEqual(kept, history.filter(counts), 'the interruption changed the history');
  const swept = await watching.during(checkSweep('sweep', expected, { agents: AGENTS, evidence: true }));
  outcome.sweepSeconds = swept.seconds;
  await watching.during(checkFollowsChanges(roles.bystander));

  await healAndClear(trial);
  const starts = (list: DatedFinding[]) => list.map(({ id, since }) => `${id} since ${since}`);
  deepStrictEqual(starts(await readHistory()).slice(0, findings.length), starts(findings));
  if (kills) await replaceKilledPod();
}

/** The kill must be its only restart. A new pod spares later scenarios the kubelet's back-off. */
async function replaceKilledPod(): Promise<void> {
  const counted = async () => (await aggregatorPod()).status.containerStatuses?.[0]?.restartCount ?? 0;
  // After an absence of the API server, the kubelet reports the pod's status late.
  await retryUntil("restart in the pod's status", RECOVERY_LIMIT_SECONDS, async () => (await counted()) > 0);
  const restarts = await counted();
  await restart('aggregator');
  await rolledOut('whydns', 'deployment/whydns-aggregator');
  ok(restarts === 1, `the aggregator was killed once, and restarted ${restarts} times`);
}

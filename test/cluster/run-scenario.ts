import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { readEvidence, sweep } from './api.ts';
import { stopwatch } from './clock.ts';
import { explainFailure, messageOf, WrongReport } from './failure.ts';
import { checkApiIsGuarded, checkSecondApplyChangesNothing, install } from './install.ts';
import { AGENTS, fault, kubectl, pods, ROOT, rolledOut } from './lab.ts';
import { place, withNodeNames } from './placement.ts';
import { describe, differences, type Report, relevantFindings } from './report.ts';
import type { Expectation, Outcome, Scenario } from './scenario.ts';
import { awaitHealthy, notHealthy, watch } from './watch.ts';

const OPEN_LIMIT_SECONDS = 30;
const CLEAR_LIMIT_SECONDS = 60;
const HEALTHY_SWEEP_LIMIT_SECONDS = 3;
const BROKEN_SWEEP_LIMIT_SECONDS = 15;
/** Enough for what an earlier, failed scenario left behind to clear. */
const RECOVERY_LIMIT_SECONDS = 90;

async function checkSweep(scenario: Scenario, outcome: Outcome): Promise<void> {
  const limit = scenario.fault ? BROKEN_SWEEP_LIMIT_SECONDS : HEALTHY_SWEEP_LIMIT_SECONDS;
  const elapsed = stopwatch();
  const report = await sweep();
  const seconds = elapsed();
  outcome.sweepSeconds = seconds;
  const problems = differences(report, outcome.expected, scenario.allAgentsReport ? AGENTS : undefined);
  if (seconds > limit) problems.push(`it took ${seconds.toFixed(1)} s, over ${limit} s`);
  if (problems.length > 0) {
    throw new WrongReport(`sweep: ${problems.join('; ')}`, report, relevantFindings(report, outcome.expected));
  }
}

async function hold({ holdSeconds = 0, rollouts = [] }: Scenario, expected: Expectation[]): Promise<void> {
  const watching = watch(expected);
  // During a rollout some agents are away and the status may be unknown. Only findings are wrong then.
  const stands = (report: Report) => (rollouts.length > 0 ? [] : differences(report, expected));
  const elapsed = stopwatch();
  for (const { atSeconds, namespace, workload } of rollouts) {
    await watching.hold(atSeconds - elapsed(), stands);
    await watching.during(kubectl('-n', namespace, 'rollout', 'restart', workload));
  }
  for (const { namespace, workload } of rollouts) await watching.during(rolledOut(namespace, workload));
  await watching.hold(holdSeconds - elapsed(), stands);
}

async function record(scenario: string, expect: Expectation[]): Promise<void> {
  const folder = join(ROOT, 'test/recorded');
  const recording = JSON.stringify({ scenario, expect, evidence: await readEvidence() });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, `${scenario}.json.gz`), gzipSync(recording, { level: 9 }));
}

async function restartCounts(): Promise<Map<string, number>> {
  const all = await pods('whydns', 'app.kubernetes.io/name=whydns');
  return new Map(all.map((pod) => [pod.metadata.name, pod.status.containerStatuses?.[0]?.restartCount ?? 0]));
}

async function checkNoRestarts(before: Map<string, number>): Promise<void> {
  const crashed = [...(await restartCounts())].filter(([pod, count]) => count > (before.get(pod) ?? 0));
  if (crashed.length > 0) throw new Error(`restarted: ${crashed.map(([pod]) => pod).join(', ')}`);
}

/** Runs one scenario and leaves the cluster healed, whatever the outcome. */
export async function runScenario(scenario: Scenario, options: { record: boolean }): Promise<Outcome> {
  const outcome: Outcome = { scenario: scenario.name, expected: scenario.expect, found: [] };
  const caseName = scenario.fault;
  const comesAndGoes = caseName ? scenario.expect : [];
  let heal: (() => Promise<unknown>) | undefined;
  try {
    if (scenario.installs) outcome.verdictSeconds = await install();
    await awaitHealthy(RECOVERY_LIMIT_SECONDS);
    const roles = await place(scenario);
    await awaitHealthy(RECOVERY_LIMIT_SECONDS, comesAndGoes);
    const restarts = scenario.installs ? new Map<string, number>() : await restartCounts();

    const expected = withNodeNames(scenario.expect, roles);
    outcome.expected = expected;
    const watching = watch(expected);
    const exact = (report: Report) => differences(report, expected, scenario.allAgentsReport ? AGENTS : undefined);

    if (caseName) {
      heal = () => fault('heal', caseName, roles);
      await watching.during(fault('stage', caseName, roles));
    }
    const sinceStaging = stopwatch();
    if (scenario.sweepFirst) await watching.during(checkSweep(scenario, outcome));
    const sweptSeconds = scenario.sweepFirst ? sinceStaging() : 0;
    const limit = Math.floor((scenario.limitSeconds ?? OPEN_LIMIT_SECONDS) - sweptSeconds);
    const verdict = await watching.until('verdict', limit, exact);
    outcome.found = relevantFindings(verdict.report, expected).map(describe);
    if (expected.length > 0) outcome.verdictSeconds = sweptSeconds + verdict.seconds;

    await hold(scenario, expected);
    await watching.until('verdict after the hold', OPEN_LIMIT_SECONDS, exact);
    // Before the sweep, so that a recording holds what continuous probing saw.
    if (options.record) await watching.during(record(scenario.name, expected));
    if (!scenario.sweepFirst) await watching.during(checkSweep(scenario, outcome));

    if (scenario.installs) {
      await watching.during(checkApiIsGuarded());
      await watching.during(checkSecondApplyChangesNothing());
    }
    if (heal) {
      const healing = heal();
      heal = undefined;
      await watching.during(healing);
      const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (report) => notHealthy(report, expected));
      if (expected.length > 0) outcome.clearSeconds = cleared.seconds;
    }
    await checkNoRestarts(restarts);
  } catch (error) {
    if (error instanceof WrongReport) {
      const seen = relevantFindings(error.report, outcome.expected).map(describe);
      outcome.found = [...new Set([...outcome.found, ...seen])];
    }
    outcome.failure = await explainFailure(scenario.name, error);
    await heal?.().catch((cause) => {
      outcome.failure += `\nHealing failed too: ${messageOf(cause)}`;
    });
  }
  return outcome;
}

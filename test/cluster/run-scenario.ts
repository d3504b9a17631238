import { setHostGrace } from './deploy.ts';
import { explainFailure, messageOf, WrongReport } from './failure.ts';
import { install } from './install.ts';
import { judgeByProbing } from './judge-by-probing.ts';
import { judgeBySweep } from './judge-by-sweep.ts';
import { fault, pods } from './lab.ts';
import { place, withNodeNames } from './placement.ts';
import { describe, relevantFindings } from './report.ts';
import type { Outcome, Scenario } from './scenario.ts';
import { awaitHealthy } from './watch.ts';

/** Enough for what an earlier, failed scenario left behind to clear. */
const RECOVERY_LIMIT_SECONDS = 90;

async function restartCounts(): Promise<Map<string, number>> {
  const all = await pods('whydns', 'app.kubernetes.io/name=whydns');
  return new Map(all.map((pod) => [pod.metadata.name, pod.status.containerStatuses?.[0]?.restartCount ?? 0]));
}

async function checkNoRestarts(before: Map<string, number>): Promise<void> {
  const crashed = [...(await restartCounts())].filter(([pod, count]) => count > (before.get(pod) ?? 0));
  if (crashed.length > 0) throw new Error(`restarted: ${crashed.map(([pod]) => pod).join(', ')}`);
}

/** Runs one scenario and leaves the cluster healed, whatever the outcome. */
export async function runScenario(
  scenario: Scenario,
  options: { record: boolean; commands?: boolean },
): Promise<Outcome> {
  const outcome: Outcome = { scenario: scenario.name, expected: scenario.expect, found: [] };
  const { fault: caseName, hostGraceSeconds } = scenario;
  const failedToo = (what: string) => (cause: unknown) => {
    outcome.failure = [outcome.failure, `${what} failed: ${messageOf(cause)}`].filter(Boolean).join('\n');
  };
  let heal: (() => Promise<unknown>) | undefined;
  try {
    outcome.skipped = await scenario.whySkipped?.();
    if (outcome.skipped) return outcome;
    if (scenario.installs) outcome.verdictSeconds = await install();
    if (hostGraceSeconds !== undefined) await setHostGrace(hostGraceSeconds);
    await awaitHealthy(RECOVERY_LIMIT_SECONDS);
    const roles = await place(scenario);
    await awaitHealthy(RECOVERY_LIMIT_SECONDS, caseName ? scenario.expect : []);
    const restarts = scenario.installs ? new Map<string, number>() : await restartCounts();
    outcome.expected = withNodeNames(scenario.expect, roles);

    const act = async (action: string) => {
      if (!caseName) return;
      heal = action === 'heal' ? undefined : () => fault('heal', caseName, roles);
      await fault(action, caseName, roles);
    };
    const judge = scenario.judge ?? (scenario.bySweep ? judgeBySweep : judgeByProbing);
    await judge({
      scenario,
      outcome,
      roles,
      records: options.record,
      triesCommands: options.commands || scenario.triesCommands,
      act,
    });
    await checkNoRestarts(restarts);
  } catch (error) {
    if (error instanceof WrongReport) {
      const seen = relevantFindings(error.report, outcome.expected).map(describe);
      outcome.found = [...new Set([...outcome.found, ...seen])];
    }
    outcome.failure = await explainFailure(scenario.name, error);
    await heal?.().catch(failedToo('Healing'));
  }
  if (hostGraceSeconds !== undefined) await setHostGrace().catch(failedToo('Restoring the grace period'));
  return outcome;
}

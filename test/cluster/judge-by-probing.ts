import { readEvidence } from './api.ts';
import { checkSweep, HEALTHY_SWEEP_LIMIT_SECONDS } from './check-sweep.ts';
import { checkCommand } from './cli.ts';
import { stopwatch } from './clock.ts';
import { checkApiIsGuarded, checkSecondApplyChangesNothing } from './install.ts';
import { AGENTS, kubectl, rolledOut } from './lab.ts';
import { record } from './record.ts';
import { describe, differences, type Report, relevantFindings } from './report.ts';
import type { Expectation, Scenario } from './scenario.ts';
import type { Trial } from './trial.ts';
import { tryCommands } from './try-commands.ts';
import { notHealthy, watch } from './watch.ts';

const OPEN_LIMIT_SECONDS = 30;
const CLEAR_LIMIT_SECONDS = 60;

async function hold({ holdSeconds = 0, rollouts = [], failsProbes }: Scenario, expected: Expectation[]): Promise<void> {
  const watching = watch(expected);
  // During a rollout some agents are away and the status may be unknown. Only findings are wrong then.
  const stands = (report: Report) => (rollouts.length > 0 || failsProbes ? [] : differences(report, expected));
  const elapsed = stopwatch();
  for (const { atSeconds, namespace, workload } of rollouts) {
    await watching.hold(atSeconds - elapsed(), stands);
    await watching.during(kubectl('-n', namespace, 'rollout', 'restart', workload));
  }
  for (const { namespace, workload } of rollouts) await watching.during(rolledOut(namespace, workload));
  await watching.hold(holdSeconds - elapsed(), stands);
  if (failsProbes) await watching.until('settling', OPEN_LIMIT_SECONDS, (report) => differences(report, expected));
}

/** Continuous probing must open the findings and clear them in time, and a sweep must agree. */
export async function judgeByProbing({ scenario, outcome, roles, records, triesCommands, act }: Trial): Promise<void> {
  const { expected } = outcome;
  const watching = watch(expected);
  const agents = scenario.allAgentsReport ? AGENTS + 2 * (scenario.addedNodes ?? 0) : undefined;
  const exact = (report: Report) => differences(report, expected, agents);

  async function sweep(): Promise<void> {
    const limitSeconds = scenario.fault ? undefined : HEALTHY_SWEEP_LIMIT_SECONDS;
    // A wrong sweep can be explained only by its own evidence. A healthy one is timed without.
    const options = { agents, limitSeconds, evidence: Boolean(scenario.fault) };
    outcome.sweepSeconds = (await watching.during(checkSweep('sweep', expected, options))).seconds;
  }

  async function clearBy(action: string): Promise<void> {
    await watching.during(act(action));
    const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (report) => notHealthy(report, expected));
    if (expected.length > 0) outcome.clearSeconds ??= cleared.seconds;
  }

  const beginning = scenario.silentSeconds ? watch([]) : watching;
  await beginning.during(act('stage'));
  const sinceStaging = stopwatch();
  await beginning.hold(scenario.silentSeconds ?? 0, (report) => differences(report, []));
  if (scenario.sweepFirst) await sweep();
  const spentSeconds = sinceStaging();
  const limit = Math.round((scenario.limitSeconds ?? OPEN_LIMIT_SECONDS) - spentSeconds);
  const verdict = await watching.until('verdict', limit, exact);
  outcome.found = relevantFindings(verdict.report, expected).map(describe);
  if (expected.length > 0) outcome.verdictSeconds = spentSeconds + verdict.seconds;

  await hold(scenario, expected);
  const held = await watching.until('verdict after the hold', OPEN_LIMIT_SECONDS, exact);
  const findings = relevantFindings(held.report, expected);
  if (scenario.fixSays && !scenario.fixSays.test(findings[0]?.fix ?? ''))
    throw new Error(`the fix says: ${findings[0]?.fix}`);
  // Before the sweep, so that a recording holds what continuous probing saw.
  if (records) await record(scenario.name, expected, await watching.during(readEvidence()));
  if (!scenario.sweepFirst) await sweep();
  if (triesCommands) await watching.during(tryCommands(findings, roles.faulty));
  if (scenario.commandRoute) await watching.during(checkCommand(scenario.commandRoute, expected));

  if (scenario.installs) {
    await watching.during(checkApiIsGuarded());
    await watching.during(checkSecondApplyChangesNothing());
  }
  if (scenario.repairs) await clearBy('repair');
  if (scenario.fault) await clearBy('heal');
  await watch([]).hold(scenario.aftermathSeconds ?? 0, (report) => differences(report, []));
}

import { checkSweep } from './check-sweep.ts';
import { AGENTS } from './lab.ts';
import { record } from './record.ts';
import { describe, differences, relevantFindings } from './report.ts';
import type { Trial } from './trial.ts';
import { tryCommands } from './try-commands.ts';
import { watch } from './watch.ts';

/** Outlasts what cluster DNS keeps of the world's zones, whose TTL is 5 s. */
const CACHE_SECONDS = 10;
/** Long enough to see a sweep's finding leak into the continuous report. */
const AFTERMATH_SECONDS = 2;

/** Sweeps must name the fault at once, while continuous probing waits out its grace in silence. */
export async function judgeBySweep({ scenario, outcome, roles, records, triesCommands, act }: Trial): Promise<void> {
  const { names, discoverySeconds = 0, steps = [] } = scenario.bySweep ?? {};
  const { expected } = outcome;
  const { during, hold } = watch([]);
  const stayHealthy = (seconds: number) => hold(seconds, (report) => differences(report, []));
  const options = { names, evidence: true, agents: AGENTS };

  await during(act('stage'));
  for (const step of steps) {
    await during(act(step.run));
    await stayHealthy(step.holdSeconds);
    if (step.sweep) await during(checkSweep(`sweep after ${step.run}`, step.sweep, options));
  }

  const discovery = { seconds: discoverySeconds, meanwhile: expected };
  const { report, seconds } = await during(checkSweep('sweep', expected, { ...options, patience: discovery }));
  outcome.sweepSeconds = seconds;
  outcome.found = relevantFindings(report, expected).map(describe);
  if (records) await record(scenario.name, expected, report.evidence);
  if (triesCommands) await during(tryCommands(relevantFindings(report, expected), roles.faulty));
  await stayHealthy(AFTERMATH_SECONDS);

  if (scenario.repairs) {
    await during(act('repair'));
    const patience = { seconds: CACHE_SECONDS, meanwhile: expected };
    await during(checkSweep('sweep after the repair', [], { ...options, patience }));
  }
  await during(act('heal'));
  await during(checkSweep('sweep after healing', [], { evidence: true, agents: AGENTS }));
}

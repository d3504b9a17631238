// Runs scenarios against the real images and manifest on the lab. test/lab/README.md is the manual.
import { forgetAggregator } from './api.ts';
import { type Batch, planBatches, STACK_NAMES } from './batches.ts';
import { interrupt, isInterrupted, stopwatch } from './clock.ts';
import { apply, applyFixtures, build, missingImages, restart } from './deploy.ts';
import { messageOf } from './failure.ts';
import { lab, NODES, runningStack } from './lab.ts';
import { type Options, parseOptions, USAGE } from './options.ts';
import { runScenario } from './run-scenario.ts';
import type { Outcome, Scenario } from './scenario.ts';
import { outcomeTable, resultOf, scenarioTable } from './table.ts';

async function step(what: string, work: () => Promise<unknown>): Promise<void> {
  if (isInterrupted()) throw new Error('interrupted');
  const elapsed = stopwatch();
  await work();
  console.log(`${what} in ${elapsed().toFixed(0)} s`);
}

async function prepare({ stack, scenarios }: Batch, { reuse, rebuild }: Options): Promise<void> {
  if (!reuse) await step(`Started the ${STACK_NAMES[stack]} lab`, () => lab('up', String(NODES.length), stack));
  forgetAggregator();
  await applyFixtures(stack);
  const images = new Set([...rebuild, ...(await missingImages())]);
  for (const image of images) await step(`Built the ${image}`, () => build(image));
  if (scenarios[0]?.installs) return;
  await step('Applied the manifest', async () => {
    for (const image of images) await restart(image);
    await apply();
  });
}

async function runAll(batches: Batch[], options: Options): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  try {
    for (const batch of batches) {
      if (isInterrupted()) break;
      try {
        await prepare(batch, options);
      } catch (error) {
        if (outcomes.length === 0) throw error;
        // The earlier lab's results still deserve their table.
        console.error(messageOf(error));
        break;
      }
      for (const scenario of batch.scenarios) {
        if (isInterrupted()) break;
        outcomes.push(await runAndTell(scenario, options));
      }
    }
  } finally {
    if (!options.reuse) await lab('down');
  }
  return outcomes;
}

async function runAndTell(scenario: Scenario, options: Options): Promise<Outcome> {
  const elapsed = stopwatch();
  const outcome = await runScenario(scenario, options);
  console.log(`${resultOf(outcome)} ${scenario.name} in ${elapsed().toFixed(0)} s`);
  const why = outcome.failure ?? outcome.skipped;
  if (why) console.log(why.replace(/^/gm, '    '));
  return outcome;
}

async function main(): Promise<number> {
  let options: Options;
  try {
    options = parseOptions(process.argv.slice(2));
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    return 2;
  }
  if (options.list) {
    console.log(scenarioTable(options.scenarios));
    return 0;
  }

  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
  const { batches, leftOut } = planBatches(options, options.reuse ? await runningStack() : undefined);
  const outcomes = await runAll(batches, options);
  const passed = outcomes.filter((outcome) => resultOf(outcome) === 'passed').length;
  const skipped = outcomes.filter((outcome) => outcome.skipped).length;
  // A scenario that an interruption kept from running has not passed.
  const failed = batches.flatMap((batch) => batch.scenarios).length - passed - skipped;
  console.log(
    `\n${outcomeTable(outcomes)}\n\n${passed} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`,
  );
  if (leftOut) console.log(`Left out: ${leftOut}`);
  return failed > 0 ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(messageOf(error));
  return 2;
});

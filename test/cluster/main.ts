// Runs scenarios against the real images and manifest on the lab. test/lab/README.md is the manual.
import { interrupt, isInterrupted, stopwatch } from './clock.ts';
import { apply, applyFixtures, build, missingImages, restart } from './deploy.ts';
import { messageOf } from './failure.ts';
import { lab, NODES } from './lab.ts';
import { type Options, parseOptions, USAGE } from './options.ts';
import { runScenario } from './run-scenario.ts';
import type { Outcome } from './scenario.ts';
import { outcomeTable, scenarioTable } from './table.ts';

async function step(what: string, work: () => Promise<unknown>): Promise<void> {
  if (isInterrupted()) throw new Error('interrupted');
  const elapsed = stopwatch();
  await work();
  console.log(`${what} in ${elapsed().toFixed(0)} s`);
}

async function prepare({ reuse, rebuild, scenarios }: Options): Promise<void> {
  if (!reuse) await step('Started the lab', () => lab('up', String(NODES.length)));
  await applyFixtures();
  const images = new Set([...rebuild, ...(await missingImages())]);
  for (const image of images) await step(`Built the ${image}`, () => build(image));
  if (scenarios[0]?.installs) return;
  await step('Applied the manifest', async () => {
    for (const image of images) await restart(image);
    await apply();
  });
}

async function runAll(options: Options): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  try {
    await prepare(options);
    for (const scenario of options.scenarios) {
      if (isInterrupted()) break;
      const elapsed = stopwatch();
      const outcome = await runScenario(scenario, options);
      outcomes.push(outcome);
      console.log(`${outcome.failure ? 'FAILED' : 'passed'} ${scenario.name} in ${elapsed().toFixed(0)} s`);
      if (outcome.failure) console.log(outcome.failure.replace(/^/gm, '    '));
    }
  } finally {
    if (!options.reuse) await lab('down');
  }
  return outcomes;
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
  const outcomes = await runAll(options);
  const passed = outcomes.filter((outcome) => !outcome.failure).length;
  // A scenario that an interruption kept from running has not passed.
  const failed = options.scenarios.length - passed;
  console.log(`\n${outcomeTable(outcomes)}\n\n${passed} passed, ${failed} failed`);
  return failed > 0 ? 1 : 0;
}

process.exitCode = await main().catch((error) => {
  console.error(messageOf(error));
  return 2;
});

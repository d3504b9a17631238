import { Command, InvalidArgumentError } from 'commander';
import { hanging } from '../cli/terminal/terminal.ts';
import { TICKETS } from './paths.ts';
import { serve } from './serve.ts';
import { STAGEABLE } from './stageable.ts';
import { tour } from './tour.ts';

const stories = new Map([...STAGEABLE, ...Object.entries(TICKETS)].map(([name, { story }]) => [name, story]));

function addFault(typed: string, earlier: string[] = []): string[] {
  const name = typed.trim().toLowerCase();
  if (!stories.has(name)) throw new InvalidArgumentError(`Choose from ${[...stories.keys()].join(', ')}.`);
  return [...earlier, name];
}

const faultList = [...stories].flatMap(([name, story]) => [`  ${name}`, ...hanging('      ', story)]).join('\n');

await new Command('npm run demo --')
  .description('Stages faults in a simulated cluster on this machine, and shows what whydns makes of them.')
  .argument('[fault...]', 'the faults to stage, in turn (default: a selection)', addFault)
  .option('--serve', 'keep the cluster running, and serve its page')
  .addHelpText('after', `\nFaults:\n${faultList}`)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .action((faults: string[], options: { serve?: boolean }) =>
    (options.serve ? serve : tour)(faults.length > 0 ? faults : undefined),
  )
  .parseAsync();

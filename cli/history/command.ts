import { type Command, InvalidArgumentError } from 'commander';
import { readSince, SINCE_FORMS } from '../../core/history/since.ts';
import { addClusterOptions } from '../kube/options.ts';
import { outputOption } from '../terminal/output.ts';

function checkSince(value: string): string {
  if (readSince(value, Date.now()) === undefined) throw new InvalidArgumentError(`Give ${SINCE_FORMS}.`);
  return value;
}

export function registerHistory(program: Command): void {
  const command = program
    .command('history')
    .description('show past findings, blips and changes in one timeline')
    .argument('[bundle]', 'read the history in this bundle, with no cluster; - for stdin')
    .option('--since <time>', 'such as 30m, 2h, 3d or 2026-01-31T03:00:00Z (default: all that is kept)', checkSince);
  addClusterOptions(command.addOption(outputOption()))
    .addHelpText(
      'after',
      `
A blip is a failure that was too short to become a finding. A change is an edit
of the Corefile, a rollout or scaling of cluster DNS, kube-proxy or the network
plugin, or a node that joins, leaves or reboots.

Examples:
  whydns history --since 2h
  whydns history incident.json.gz
  whydns bundle --finding overlay-broken   the evidence from when that opened

Exit codes: 0 shown, whatever it holds; 2 not shown, or only a stored copy.`,
    )
    .action(async (file, options) => {
      process.exitCode = await (await import('./history.ts')).showHistory(file, options);
    });
}

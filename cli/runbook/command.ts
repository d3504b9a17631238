import type { Command } from 'commander';
import { outputOption } from '../terminal/output.ts';

export function registerRunbook(program: Command): void {
  program
    .command('runbook')
    .description('print how to confirm and fix a cause; needs no cluster')
    .argument('[code]', "a finding's code or id (default: list the codes)")
    .addOption(outputOption())
    .addHelpText(
      'after',
      `
Examples:
  whydns runbook
  whydns runbook overlay-broken

Exit codes: 0 printed; 2 no such code.`,
    )
    .action(async (code, options) => (await import('./print.ts')).printRunbook(code, options));
}

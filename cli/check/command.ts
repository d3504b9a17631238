import type { Command } from 'commander';
import { outputOption } from '../output.ts';

export function registerCheck(program: Command): void {
  program.command('check').description('diagnose names from this machine, with no cluster').addOption(outputOption());
}

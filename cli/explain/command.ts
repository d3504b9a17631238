import type { Command } from 'commander';
import { addClusterOptions } from '../kube/options.ts';
import { outputOption } from '../output.ts';

export function registerExplain(program: Command): void {
  addClusterOptions(
    program.command('explain').description("show a pod's lookup of a name, query by query").addOption(outputOption()),
  );
}

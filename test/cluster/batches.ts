import { NODES, type Stack } from './lab.ts';
import type { Options } from './options.ts';
import type { Scenario } from './scenario.ts';

export const STACK_NAMES: Record<Stack, string> = { ipv4: 'IPv4', dual: 'dual-stack' };

/** The scenarios that run on one kind of lab. */
export interface Batch {
  stack: Stack;
  scenarios: Scenario[];
}

/** A lab that is `running` runs only its own kind. `leftOut` says so, and it is an error for a named scenario. */
export function planBatches({ scenarios, byName }: Options, running?: Stack): { batches: Batch[]; leftOut?: string } {
  const all: Batch[] = [
    { stack: 'ipv4', scenarios: scenarios.filter(({ dualStack }) => !dualStack) },
    { stack: 'dual', scenarios: scenarios.filter(({ dualStack }) => dualStack) },
  ];
  const needed = all.filter((batch) => batch.scenarios.length > 0);
  const unfit = needed.find(({ stack }) => stack !== running);
  if (!running || !unfit) return { batches: needed };

  const leftOut =
    `the running lab is ${STACK_NAMES[running]}, and these need \`test/lab/lab up ${NODES.length} ${unfit.stack}\` ` +
    `or a run without --reuse: ${unfit.scenarios.map(({ name }) => name).join(', ')}`;
  const batches = needed.filter((batch) => batch !== unfit);
  if (byName || batches.length === 0) throw new Error(leftOut);
  return { batches, leftOut };
}

import { NODES, STACKS, type Stack } from './lab.ts';
import type { Options } from './options.ts';
import type { Scenario } from './scenario.ts';

export const STACK_NAMES: Record<Stack, string> = {
  ipv4: 'IPv4',
  dual: 'dual-stack',
  ipv6: 'IPv6-only',
  nftables: 'nftables',
};

/** The scenarios that run on one kind of lab. */
export interface Batch {
  stack: Stack;
  scenarios: Scenario[];
}

/** A lab that is `running` runs only its own kind. `leftOut` says so, and it is an error for a named scenario. */
export function planBatches({ scenarios, byName }: Options, running?: Stack): { batches: Batch[]; leftOut?: string } {
  const needed = STACKS.map((stack) => ({
    stack,
    scenarios: scenarios.filter((scenario) => (scenario.stack ?? 'ipv4') === stack),
  })).filter((batch) => batch.scenarios.length > 0);
  const unfit = needed.filter(({ stack }) => stack !== running);
  if (!running || unfit.length === 0) return { batches: needed };

  const needs = unfit.map(
    (batch) =>
      `\`test/lab/lab up ${NODES.length} ${batch.stack}\` for ${batch.scenarios.map(({ name }) => name).join(', ')}`,
  );
  const leftOut = `the running lab is ${STACK_NAMES[running]}. Run without --reuse, or use ${needs.join('; ')}`;
  const batches = needed.filter(({ stack }) => stack === running);
  if (byName || batches.length === 0) throw new Error(leftOut);
  return { batches, leftOut };
}

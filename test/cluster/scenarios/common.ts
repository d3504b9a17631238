import type { Scenario } from '../scenario.ts';

export const FAULTY = ['faulty'];
export const EVERY_NODE = ['faulty', 'peer', 'bystander'];

/** Longer than the 30 s within which a wrong finding would open. */
export const SILENCE_SECONDS = 40;

/** The same fault on a node with neither a DNS replica nor the aggregator, and on one with each. */
export function placements(scenario: Scenario): Scenario[] {
  const other = { ...scenario, ci: false };
  return [
    { ...scenario, faultyNode: 'without-dns' },
    { ...other, name: `${scenario.name}-at-replica`, faultyNode: 'with-dns' },
    { ...other, name: `${scenario.name}-at-aggregator`, faultyNode: 'without-dns', aggregatorOnFaultyNode: true },
  ];
}

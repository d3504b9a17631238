// A sweep may fall between two episodes of a fault, or across the edge of one. Continuous probing knows better.
import type { Recurring } from './monitor.ts';
import type { Swept } from './sweep.ts';

/** Adds the intermittent findings to what a sweep found, in place of anything else that it made of the same failures. */
export function withRecurring(swept: Swept, { tracked, isSuspected }: Recurring): Swept {
  const ours = tracked.filter(({ finding }) => !finding.tenant);
  const paths = new Set(ours.flatMap(({ claims }) => claims.map(({ id }) => id)));
  const edges = swept.diagnosis.conclusions.filter(
    ({ claims }) => claims.filter(({ probe }) => paths.has(probe.id)).length * 2 > claims.length,
  );
  const findings = ours.map(({ finding }) => finding);
  const replaced = new Set([...edges, ...findings].map(({ id }) => id));
  return {
    ...swept,
    findings: [...swept.findings.filter(({ id }) => !replaced.has(id)), ...findings],
    undecided: swept.undecided || isSuspected,
  };
}

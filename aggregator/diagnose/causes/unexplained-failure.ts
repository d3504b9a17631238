import { distinct } from '../../collections.ts';
import { recordsOf } from '../../evidence/series.ts';
import type { Probe } from '../../plan/probe.ts';
import { isFromHere } from '../../plan/standalone.ts';
import { type Cause, present } from '../cause.ts';
import type { Failure } from '../view.ts';
import { count, describeProbe, faults, list, server } from '../words.ts';

const QUOTED = 5;

function nodesOf(probe: Probe): string[] {
  if (isFromHere(probe)) return [];
  if (probe.kind !== 'dns') return 'peer' in probe ? [probe.node, probe.peer] : [probe.node];
  // Which agent asks after a shared-out name is a matter of chance.
  if (probe.purpose === 'service' || probe.purpose === 'node-name') return distinct([probe.owner]);
  return distinct([probe.node, probe.server.node]);
}

function traitsOf(probe: Probe): string[] {
  return distinct([
    isFromHere(probe) ? undefined : `from the ${probe.network} network`,
    'transport' in probe ? `over ${probe.transport.toUpperCase()}` : undefined,
    probe.kind === 'dns' ? `via ${server(probe.server)}` : undefined,
  ]);
}

function shared(failures: Failure[], valuesOf: (probe: Probe) => string[]): string[] {
  const [first, ...rest] = failures.map(({ probe }) => valuesOf(probe));
  return first?.filter((value) => rest.every((values) => values.includes(value))) ?? [];
}

function quote(failure: Failure): string {
  const { probe, last, series } = failure;
  const got = probe.kind === 'dns' && last.fault === 'wrong-answer' && probe.expected;
  const detail = got ? `${list(recordsOf(last.answer, probe.type))}, where the API has ${list(got)}` : last.detail;
  return `${describeProbe(probe)}: ${faults([failure])} ${series.failures} times in a row${detail ? ` (${detail})` : ''}`;
}

export const unexplainedFailure: Cause = {
  code: 'unexplained-failure',
  // Longer than the rest, so that a cause that is still gathering evidence gets there first.
  holdRounds: 2,
  lastResort: true,
  diagnose(view) {
    const failures = view.failures.filter(({ confirmed }) => confirmed);
    const [first] = failures;
    if (!first) return [];
    const common = shared(failures, nodesOf);
    const nodes = (common.length > 0 ? common : distinct(failures.flatMap(({ probe }) => nodesOf(probe)))).sort();
    const names = distinct(failures.map(({ probe }) => (probe.kind === 'dns' ? probe.name : undefined))).sort();
    const traits = [...shared(failures, traitsOf), ...common.map((node) => `involving ${node}`)];
    return [
      present(failures, {
        severity: 'warning',
        nodes,
        names,
        summary:
          failures.length === 1
            ? `A probe keeps failing, and no known cause fits: ${describeProbe(first.probe)}.`
            : `${count(failures.length, 'probe')} keep failing, and no known cause fits${traits.length > 0 ? `. All are ${list(traits, 6)}` : ''}.`,
        evidence: failures.slice(0, QUOTED).map(quote),
        fix: `Start from what the failures share, and repeat one by hand${isFromHere(first.probe) ? '' : ' from that node'}.`,
      }),
    ];
  },
};

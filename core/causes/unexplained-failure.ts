import { distinct } from '../basics/collections.ts';
import { count, list } from '../basics/words.ts';
import { isFromHere } from '../cluster/origin.ts';
import { describeProbe, type Probe, recordsOf, server } from '../kinds/index.ts';
import { excused, type Failure, isBad, isUnknown, pending, present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';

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

function quote(failure: Failure, loss?: read.Loss): string {
  const { probe, fault, answer } = failure;
  if (loss) return `${describeProbe(probe)}: ${loss.line()}`;
  const got = probe.kind === 'dns' && fault === 'wrong-answer' && probe.expected;
  const detail = got ? `${list(recordsOf(answer, probe.type))}, where the API has ${list(got)}` : failure.detail;
  return `${describeProbe(probe)}: ${read.faults([failure])} ${read.streak(failure)}${detail ? ` (${detail})` : ''}`;
}

export const unexplainedFailure: Cause = {
  code: 'unexplained-failure',
  after: 'all',
  // Longer than the rest, so that a cause that is still gathering evidence gets there first.
  holdRounds: 2,
  basis: 'leftovers',
  diagnose(scene) {
    const losses = read.flickering(scene);
    const failures = scene.failures.filter((failure) => isBad(failure) || losses.get(failure)?.state === 'bad');
    const lapses = [
      ...pending([...losses].filter(([, loss]) => isUnknown(loss)).map(([failure]) => failure)),
      ...excused(scene.failures.filter((failure) => read.isLapse(failure) && !losses.has(failure))),
    ];
    const [first] = failures;
    if (!first) return lapses;
    const common = shared(failures, nodesOf);
    const nodes = (common.length > 0 ? common : distinct(failures.flatMap(({ probe }) => nodesOf(probe)))).sort();
    const names = distinct(failures.map(({ probe }) => (probe.kind === 'dns' ? probe.name : undefined))).sort();
    const traits = [...shared(failures, traitsOf), ...common.map((node) => `involving ${node}`)];
    const found = present(failures, {
      severity: 'warning',
      nodes,
      names,
      summary:
        failures.length === 1
          ? `A probe keeps failing, and no known cause fits: ${describeProbe(first.probe)}.`
          : `${count(failures.length, 'probe')} keep failing, and no known cause fits${traits.length > 0 ? `. All are ${list(traits, 6)}` : ''}.`,
      evidence: failures.slice(0, QUOTED).map((failure) => quote(failure, losses.get(failure))),
      fix: `Start from what the failures share, and repeat one by hand${isFromHere(first.probe) ? '' : ' from that node'}.`,
    });
    return [...lapses, ...found];
  },
};

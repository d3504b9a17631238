import { distinct } from '../../basics/collections.ts';
import { count, list } from '../../basics/words.ts';
import { isFromHere } from '../../cluster/origin.ts';
import { describeProbe, isWatchedForLoss } from '../../kinds/traits.ts';
import { recordsOf } from '../../probes/answer.ts';
import type { Probe } from '../../probes/probe.ts';
import { server } from '../../probes/words.ts';
import { type Cause, excused, pending, present } from '../cause.ts';
import { describeLoss, type Loss, measure } from '../loss.ts';
import type { Failure, View } from '../view.ts';
import { faults } from '../words.ts';

const QUOTED = 5;
const LAPSES_EXAMINED = 4;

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

/** Of the probes that fail now and then. What is left out lost no more than a packet, as far as is known. */
function measureLapses(view: View): Map<Failure, Loss> {
  const losses = new Map<Failure, Loss>();
  for (const failure of view.failures) {
    if (losses.size >= LAPSES_EXAMINED) break;
    const mayBePartial =
      failure.lapsed ||
      (failure.series.lastOkAt !== undefined &&
        !failure.confirmed &&
        failure.series.samples.slice(0, -failure.series.failures).some(({ fault }) => fault));
    const loss = mayBePartial && isWatchedForLoss(failure.probe) ? measure(view, failure.probe) : undefined;
    if (loss?.state === 'lossy' || loss?.state === 'unknown') losses.set(failure, loss);
  }
  return losses;
}

function quote(failure: Failure, loss?: Loss): string {
  const { probe, last, series } = failure;
  if (loss) return `${describeProbe(probe)}: ${describeLoss([loss])}`;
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
    const losses = measureLapses(view);
    const failures = view.failures.filter((failure) => failure.confirmed || losses.get(failure)?.state === 'lossy');
    const lapses = [
      pending([...losses].filter(([, { state }]) => state === 'unknown').map(([failure]) => failure)),
      excused(view.failures.filter((failure) => failure.lapsed && !losses.has(failure))),
    ];
    const [first] = failures;
    if (!first) return lapses;
    const common = shared(failures, nodesOf);
    const nodes = (common.length > 0 ? common : distinct(failures.flatMap(({ probe }) => nodesOf(probe)))).sort();
    const names = distinct(failures.map(({ probe }) => (probe.kind === 'dns' ? probe.name : undefined))).sort();
    const traits = [...shared(failures, traitsOf), ...common.map((node) => `involving ${node}`)];
    return [
      ...lapses,
      present(failures, {
        severity: 'warning',
        nodes,
        names,
        summary:
          failures.length === 1
            ? `A probe keeps failing, and no known cause fits: ${describeProbe(first.probe)}.`
            : `${count(failures.length, 'probe')} keep failing, and no known cause fits${traits.length > 0 ? `. All are ${list(traits, 6)}` : ''}.`,
        evidence: failures.slice(0, QUOTED).map((failure) => quote(failure, losses.get(failure))),
        fix: `Start from what the failures share, and repeat one by hand${isFromHere(first.probe) ? '' : ' from that node'}.`,
      }),
    ];
  },
};

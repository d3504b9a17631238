// A sweep on a busy cluster may not get to the cause of what it sees. Continuous probing has had longer.
import { count, duration, list } from '../basics/words.ts';
import type { NotChecked } from '../cluster/statement.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Conclusion } from '../findings/engine.ts';
import type { OpenFinding, Tracked } from '../findings/tracker.ts';
import type { Assessment } from './monitor.ts';
import { REST_OF_SWEEP } from './out-of-time.ts';
import type { Swept } from './sweep.ts';

/** An open finding, and what its probes have shown since the sweep began. */
interface Recheck extends Tracked {
  failing: number;
  passing: number;
}

/** One pass outweighs a failure of the same probe, since a starved agent also fails on a path that works. */
function recheck(tracked: Tracked, sources: Snapshot['series'][], startedAt: number): Recheck {
  const runs = tracked.claims.map(({ id }) =>
    sources.flatMap((series) => series.get(id)?.samples.at(-1) ?? []).filter(({ at }) => at >= startedAt),
  );
  const passing = runs.filter((latest) => latest.some(({ fault }) => !fault)).length;
  return { ...tracked, passing, failing: runs.filter((latest) => latest.length > 0).length - passing };
}

const stillFails = ({ failing, passing }: Recheck): boolean => failing > passing;
const seemsOver = ({ failing, passing }: Recheck): boolean => failing === 0 && passing > 0;
const isLeftover = ({ cause }: Conclusion): boolean => cause.basis === 'leftovers';
const probesOf = (conclusions: Conclusion[]): Set<string> =>
  new Set(conclusions.flatMap(({ claims }) => claims.map(({ probe }) => probe.id)));

/** Whether the sweep drew this conclusion only because it did not get as far as the cause of an open finding. */
function hasBetterCause(conclusion: Conclusion, open: Tracked[], standing: Tracked[]): boolean {
  const probes = probesOf([conclusion]);
  const shared = ({ claims }: Tracked): number => claims.filter(({ id }) => probes.has(id)).length;
  const outranks = ({ finding }: Tracked): boolean => conclusion.cause.yieldsTo.has(finding.code);
  if (isLeftover(conclusion))
    return (
      open.some((each) => outranks(each) && shared(each) > 0) ||
      standing.some((each) => outranks(each) && !each.finding.tenant)
    );
  const isOpen = open.some(({ finding }) => finding.id === conclusion.id);
  return !isOpen && standing.some((each) => outranks(each) && shared(each) * 2 > probes.size);
}

function borrowed({ finding, failing }: Recheck): OpenFinding {
  const line = `this comes from continuous probing; ${failing} of its probes failed again during the sweep`;
  return { ...finding, evidence: [line, ...finding.evidence] };
}

function outOfTime(afterMs: number, missed: Recheck[]): NotChecked {
  function about(group: Recheck[], remark: string): string[] {
    const codes = list(group.map(({ finding }) => finding.code));
    return codes ? [`Continuous probing has ${count(group.length, 'finding')} open (${codes}), ${remark}.`] : [];
  }
  const unproven = missed.filter((each) => !stillFails(each) && !seemsOver(each));
  const reason = [
    `The sweep ran out of time after ${duration(afterMs)}.`,
    ...about(missed.filter(stillFails), 'whose probes still fail'),
    ...about(unproven, 'which the sweep could neither confirm nor rule out'),
    ...about(missed.filter(seemsOver), 'whose probes pass again'),
  ].join(' ');
  return { check: REST_OF_SWEEP, reason, nodes: [], names: [] };
}

/**
 * Completes a sweep that ran out of time, or found no cause for some failures. It takes over an open finding only if
 * that one's probes failed during the sweep, because a finding stays open for a while after its fault has healed.
 */
export function withOpenFindings(swept: Swept, open: Tracked[], steady?: Snapshot['series']): Assessment {
  const { startedAt, isFinished, ...assessment } = swept;
  const { snapshot, diagnosis, findings } = assessment;
  if (isFinished && !diagnosis.conclusions.some(isLeftover)) return assessment;

  const found = new Set(findings.map(({ id }) => id));
  const named = diagnosis.conclusions.filter((each) => !isLeftover(each) && each.severity !== 'info');
  const explained = probesOf(named);
  const serious = open.filter(({ finding }) => finding.severity !== 'info');
  const isRelevant = ({ finding, claims }: Tracked): boolean => {
    const own = claims.flatMap(({ id }) => snapshot.series.get(id) ?? []);
    return isFinished ? own.some(({ failures }) => failures > 0) : !finding.tenant || own.length > 0;
  };
  const missed = serious
    .filter((each) => !found.has(each.finding.id) && isRelevant(each))
    .filter(({ claims }) => claims.filter(({ id }) => explained.has(id)).length * 2 <= claims.length)
    .map((each) => recheck(each, steady ? [snapshot.series, steady] : [snapshot.series], startedAt));
  const standing = missed.filter(stillFails);

  const dropped = diagnosis.conclusions.filter((each) => hasBetterCause(each, serious, standing));
  const kept = findings.filter(({ id }) => !dropped.some((each) => each.id === id));
  const mayBeBroken = missed.some((each) => !each.finding.tenant && !stillFails(each) && !seemsOver(each));
  return {
    ...assessment,
    findings: [...kept, ...standing.map(borrowed)],
    undecided: assessment.undecided || mayBeBroken || dropped.length > 0,
    diagnosis: {
      ...diagnosis,
      conclusions: diagnosis.conclusions.filter((each) => !dropped.includes(each)),
      undecided: [...diagnosis.undecided, ...dropped.flatMap(({ claims }) => claims)],
      notChecked: [...(isFinished ? [] : [outOfTime(snapshot.now - startedAt, missed)]), ...diagnosis.notChecked],
    },
  };
}

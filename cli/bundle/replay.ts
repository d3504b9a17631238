// The aggregator's own diagnosis, run on saved evidence. The saved report stands in for the tracker's memory.

import { plain } from '../../core/basics/text.ts';
import { describeLeftOut, lacksProbes } from '../../core/evidence/left-out.ts';
import { loadEvidence } from '../../core/evidence/snapshot.ts';
import { type Conclusion, diagnose } from '../../core/findings/engine.ts';
import { type OpenFinding, onsetOf, toFinding } from '../../core/findings/tracker.ts';
import type { Area } from '../../core/kinds/kind.ts';
import { concernsTenant } from '../../core/kinds/traits.ts';
import { withServiceFindings } from '../../core/loop/asked-services.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { SWEEPS_OWN_NOTES } from '../../core/loop/out-of-time.ts';
import type { Answer } from '../../core/report/answer.ts';
import { withCompleteness, withDoubt } from '../../core/report/partial.ts';
import { buildReport, type Finding, type Report } from '../../core/report/report.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { normalized, withAnswers } from '../report/answers.ts';
import type { Bundle } from './format.ts';

function reopen({ muted, scope, namespace, objects = [], runbook, ...finding }: Finding): OpenFinding {
  return {
    ...finding,
    severity: muted?.severity ?? finding.severity,
    tenant: scope === 'tenant' ? { namespace, objects } : undefined,
    since: Date.parse(finding.since),
    confirmedAt: Date.parse(finding.confirmedAt),
  };
}

/** Earlier evidence had told apart what this cannot. */
function isNarrower({ nodes = [] }: OpenFinding, { tied, nodes: blamed = [] }: Conclusion): boolean {
  return Boolean(tied) && nodes.length > 0 && nodes.length < blamed.length && nodes.every((it) => blamed.includes(it));
}

/** What is left out counts as planned and not checked, and so is never called healthy. */
function withGaps(replayed: Report, saved: Report): Report {
  const areas = Object.entries(replayed.coverage).map(([area, covered]) => [
    area,
    { ...covered, planned: Math.max(covered.planned, saved.coverage?.[area as Area]?.planned ?? 0) },
  ]);
  const doubt = `The bundle lacks some probes. With them, the cluster was ${saved.status} when it was saved.`;
  return withDoubt({ ...replayed, coverage: Object.fromEntries(areas) }, doubt);
}

/** Drops the findings that the saved report lacks. One on the cluster still keeps it from being called healthy. */
function withNothingNew(assessment: Assessment, saved: Report): Assessment {
  const ids = new Set(saved.findings.map(({ id }) => id));
  const isSaved = ({ id }: OpenFinding): boolean => ids.has(plain(id));
  const isInDoubt = assessment.findings.some((each) => !isSaved(each) && each.severity !== 'info' && !each.tenant);
  return { ...assessment, findings: assessment.findings.filter(isSaved), undecided: assessment.undecided || isInDoubt };
}

export function replay({ evidence, report, request }: Bundle): Report {
  const snapshot = loadEvidence(evidence);
  const { now, sweep, settings } = snapshot;
  const topology = buildTopology(snapshot.inventory, snapshot.agents);
  const diagnosis = diagnose(snapshot, topology);
  const saved = new Map(report.findings.map((finding) => [finding.id, reopen(finding)]));
  let undecided = diagnosis.undecided.some(({ state, probe }) => (state === 'bad' || sweep) && !concernsTenant(probe));
  // A sweep leaves failures undecided where continuous probing, which the bundle lacks, knew their cause.
  undecided ||= sweep && report.notChecked.some(({ check }) => check === 'failing probes');
  const mayOpen = (conclusion: Conclusion): boolean =>
    sweep
      ? !(undecided && conclusion.cause.basis === 'leftovers')
      : now - onsetOf(conclusion, now) >= conclusion.cause.holdRounds * settings.roundMs;

  const omission = describeLeftOut(evidence.leftOut);
  const isPartial = lacksProbes(evidence.leftOut);

  const findings: OpenFinding[] = [];
  for (const conclusion of settings.paused ? [] : diagnosis.conclusions) {
    const id = plain(conclusion.id);
    const known = saved.get(id);
    saved.delete(id);
    if (known)
      findings.push(isPartial || isNarrower(known, conclusion) ? known : toFinding(conclusion, known.since, now));
    else if (mayOpen(conclusion)) findings.push(toFinding(conclusion, onsetOf(conclusion, now), now));
    else undecided ||= conclusion.severity !== 'info' && !conclusion.tenant;
  }
  const asked = request && normalized(request);
  const found = withServiceFindings({ snapshot, topology, diagnosis, findings, undecided }, asked);
  // A gap could look like a fault. So could a complete sweep's early failures, which its own verdict had set aside.
  const judged = omission === undefined && report.complete === undefined ? found : withNothingNew(found, report);
  for (const { id } of judged.findings) saved.delete(plain(id));
  const { notChecked } = judged.diagnosis;
  // Only fresh success clears a finding, and one moment's evidence cannot show that.
  for (const finding of saved.values()) {
    judged.findings.push(finding);
    const reason = 'It was open when the bundle was saved, but the evidence of that moment does not confirm it.';
    notChecked.push({ check: finding.code, reason, nodes: finding.nodes ?? [], names: finding.names ?? [] });
  }
  // The sweep itself adds these, from what it was asked.
  notChecked.push(
    ...report.notChecked.filter(
      ({ check }) => sweep && (check.startsWith('namespace ') || SWEEPS_OWN_NOTES.includes(check)),
    ),
  );
  if (omission) notChecked.unshift({ check: 'part of the evidence', reason: omission, nodes: [], names: [] });
  const built = buildReport(judged, asked);
  const replayed = report.complete === undefined ? built : withCompleteness(built);
  if (isPartial) return withAnswers(withGaps(replayed, report), report.asked ?? []);
  // Only the command that saved the bundle could ask whether an empty namespace exists.
  const asSaved = (answer: Answer): Answer =>
    (answer.empty && report.asked?.find(({ empty, name }) => empty && name === answer.name)) || answer;
  return withAnswers(replayed, replayed.asked?.map(asSaved) ?? []);
}

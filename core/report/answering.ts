// What the answers about nodes, names and namespaces share.
import { distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import { list } from '../basics/words.ts';
import type { Series } from '../evidence/series.ts';
import type { Assessment } from '../loop/monitor.ts';
import type { Outcome } from './answer.ts';
import type { Finding } from './finding.ts';
import { explanationsOf, isTellingIn } from './results.ts';

const MAX_FINDINGS = 100;

export const AGAIN = 'Sweep again in a few seconds.';

export interface Answering {
  assessment: Assessment;
  findings: Finding[];
  byId: Map<string, Finding>;
  /** The ids of the failing probes that no cause has decided on. */
  undecided: Set<string>;
  isTelling(series: Series): boolean;
}

export function startAnswering(assessment: Assessment, findings: Finding[]): Answering {
  return {
    assessment,
    findings,
    byId: new Map(findings.map((finding) => [finding.id, finding])),
    undecided: new Set(assessment.diagnosis.undecided.map(({ probe }) => probe.id)),
    isTelling: isTellingIn(assessment),
  };
}

export const isSerious = ({ severity }: Finding): boolean => severity !== 'info';
export const codesOf = (findings: Finding[]): string => list(findings.map(({ code }) => code));
export const idsOf = (findings: Finding[]): string[] => distinct(findings.map(({ id }) => id)).slice(0, MAX_FINDINGS);

/** The findings that explain the failures among these series. */
export function explaining(series: Series[], { assessment, byId }: Answering): Finding[] {
  const ids = distinct(series.map(({ probe }) => explanationsOf(assessment.diagnosis).get(probe.id)));
  return distinct(ids.map((id) => byId.get(plain(id))));
}

export function failing(lead: string, findings: Finding[]): Outcome {
  return { status: 'degraded', summary: `${lead} ${codesOf(findings)}.`, findings: idsOf(findings) };
}

/** A muted finding counts as info, but whoever asks must hear of it. */
export function mutedRemark(findings: Finding[]): string {
  const muted = findings.filter((finding) => finding.muted);
  return muted.length > 0 ? ` A mute hides ${codesOf(muted)}.` : '';
}

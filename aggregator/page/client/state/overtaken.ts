// A sweep's result stays on the page, but must not pass for the present once the cluster has moved on.
import { list } from '../../../../core/basics/words.ts';
import type { Report } from '../../../../core/report/report.ts';
import type { EndedFinding } from '../../../../core/report/stored-state.ts';
import { between } from '../parts/format.ts';

// A sweep can be ahead of continuous probing, which takes up to this long to open a finding.
const LEAD_MS = 30_000;

/** Says what has happened since the sweep, if that outdates it. */
export function whyOvertaken(swept: Report, live: Report, ended: EndedFinding[]): string | undefined {
  const isOpen = (id: string): boolean => live.findings.some((finding) => finding.id === id);
  const over = swept.findings.filter(
    ({ id }) => !isOpen(id) && ended.some((each) => each.id === id && each.until >= swept.generatedAt),
  );
  if (over.length > 0) return `Since then, ${list(over.map(({ code }) => code))} ended.`;
  const ageMs = between(swept.generatedAt, live.generatedAt);
  if (swept.status !== 'healthy' && live.status === 'healthy' && ageMs > LEAD_MS)
    return 'Continuous probing now finds the cluster healthy.';
  const hasBroken = live.findings.some(
    ({ scope, severity, since }) => scope === 'cluster' && severity !== 'info' && since > swept.generatedAt,
  );
  return hasBroken && swept.status !== 'degraded' ? 'Since then, the cluster has become degraded.' : undefined;
}

// The copy of the report in a ConfigMap, for the day when only `kubectl get` works.

import { plainJson } from '../basics/text.ts';
import type { NotChecked } from '../cluster/statement.ts';
import type { Report } from './report.ts';
import { reportText } from './report-text.ts';
import { shortenLists, withinBytes } from './stored-state.ts';

export const STORED_REPORT_FORMAT_VERSION = 1;
// A ConfigMap holds 1 MiB. The report is in it twice, beside the state.
const MAX_FINDINGS_BYTES = 150_000;
const MAX_NOTES_BYTES = 50_000;

const note = (check: string, reason: string): NotChecked => ({ check, reason, nodes: [], names: [] });
const listed = (items: { nodes: string[]; names: string[] }[]): number =>
  items.reduce((sum, { nodes, names }) => sum + nodes.length + names.length, 0);

/** Drops the least urgent findings until it fits, and says so. */
function fitReport(report: Report): Report {
  const notChecked = withinBytes(report.notChecked.map(shortenLists), MAX_NOTES_BYTES);
  const findings = withinBytes(report.findings.map(shortenLists), MAX_FINDINGS_BYTES);
  const leftOut = report.findings.length - findings.length;
  if (
    listed([...findings, ...notChecked]) < listed([...report.findings.slice(0, findings.length), ...report.notChecked])
  ) {
    notChecked.push(note('long lists', 'This copy holds only their first entries.'));
  }
  if (leftOut > 0) notChecked.push(note('further findings', `${leftOut} less urgent ones do not fit in this copy.`));
  return { ...report, findings, notChecked };
}

export function reportData(whole: Report): Record<string, string> {
  const report = fitReport(whole);
  return {
    'format-version': String(STORED_REPORT_FORMAT_VERSION),
    'report.txt': reportText(report),
    'report.json': plainJson(JSON.stringify(report)),
  };
}

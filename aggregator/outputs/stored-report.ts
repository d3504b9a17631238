// The copy of the report in a ConfigMap, for the day when only `kubectl get` works.
import type { Cluster } from '../cluster.ts';
import type { Report } from './report.ts';
import { reportText } from './report-text.ts';

export const STORED_REPORT_FORMAT_VERSION = 1;
// A ConfigMap holds 1 MiB, and the report is in it twice.
const MAX_JSON_BYTES = 200_000;
const MAX_LISTED = 100;
// It is dated, so it is written again even when nothing has changed.
const REFRESH_MS = 60_000;
const MIN_GAP_MS = 5000;

/** Drops the least urgent findings until it fits, and says so. */
export function fitReport(report: Report): Report {
  const shorten = <T extends { nodes: string[]; names: string[] }>(item: T): T => ({
    ...item,
    nodes: item.nodes.slice(0, MAX_LISTED),
    names: item.names.slice(0, MAX_LISTED),
  });
  const notChecked = report.notChecked.slice(0, MAX_LISTED).map(shorten);
  let bytes = Buffer.byteLength(JSON.stringify(notChecked));
  const findings = report.findings.map(shorten).filter((finding) => {
    bytes += Buffer.byteLength(JSON.stringify(finding));
    return bytes <= MAX_JSON_BYTES;
  });
  const leftOut = report.findings.length - findings.length;
  if (
    [...report.findings, ...report.notChecked].some(
      ({ nodes, names }) => Math.max(nodes.length, names.length) > MAX_LISTED,
    )
  ) {
    notChecked.push({
      check: 'long lists',
      reason: `This copy holds only their first ${MAX_LISTED} entries.`,
      nodes: [],
      names: [],
    });
  }
  if (leftOut > 0) {
    notChecked.push({
      check: 'further findings',
      reason: `${leftOut} less urgent ones do not fit in this copy.`,
      nodes: [],
      names: [],
    });
  }
  return { ...report, findings, notChecked };
}

export function createReportSaver(cluster: Pick<Cluster, 'saveReport'>): (report: () => Report, now: number) => void {
  let saved = { gist: '', at: 0 };
  let triedAt = 0;
  let saving = false;
  return (makeReport, now) => {
    if (saving || now - triedAt < MIN_GAP_MS) return;
    triedAt = now;
    const report = fitReport(makeReport());
    const gist = JSON.stringify([report.status, report.agents, report.findings.map(({ id, nodes }) => [id, nodes])]);
    if (gist === saved.gist && now - saved.at < REFRESH_MS) return;
    saving = true;
    const data = {
      'format-version': String(STORED_REPORT_FORMAT_VERSION),
      'report.txt': reportText(report),
      'report.json': JSON.stringify(report),
    };
    void cluster.saveReport(data).then((done) => {
      saving = false;
      if (done) saved = { gist, at: now };
    });
  };
}

// The aggregator's HTTP API, as any client on the same machine sees it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { SweepRequest } from '../core/plan/focus.ts';
import type { Reach } from '../core/reach/model/result.ts';
import type { ReachBody } from '../core/reach/request.ts';
import type { Report } from '../core/report/report.ts';
import { reportText } from '../core/report/report-text.ts';

const POLL_MS = 100;
/** Several times what any staged change takes to show. */
const PATIENCE_MS = 25_000;

async function fetchJson<T>(url: string, init?: RequestInit): Promise<T> {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

export function readReport(url: string): Promise<Report> {
  return fetchJson(`${url}/api/v1/report`);
}

export function sweep(url: string, request: Partial<SweepRequest> = {}): Promise<Report> {
  const headers = { 'content-type': 'application/json' };
  return fetchJson(`${url}/api/v1/sweeps`, { method: 'POST', headers, body: JSON.stringify(request) });
}

export function reach(url: string, question: ReachBody): Promise<Reach> {
  return fetchJson(`${url}/api/v1/reach`, { method: 'POST', body: JSON.stringify(question) });
}

/** Reads reports until one passes. Rejects with the last of them if none does. */
export async function waitFor(read: () => Promise<Report>, passes: (report: Report) => boolean): Promise<Report> {
  const deadlineMs = performance.now() + PATIENCE_MS;
  for (;;) {
    const report = await read();
    if (passes(report)) return report;
    if (performance.now() > deadlineMs) throw new Error(`Gave up waiting. The last ${reportText(report)}`);
    await sleep(POLL_MS);
  }
}

/** A sweep that ran out of time, as on a starved machine or while agents change their route, says so. */
function isWhole({ status, notChecked, findings }: Report): boolean {
  const mayBeWider = findings.some(({ evidence }) => evidence.some((line) => line.endsWith('the fault may be wider')));
  return status !== 'unknown' && !mayBeWider && !notChecked.some(({ check }) => check === 'failing probes');
}

/** The first whole verdict is final. */
export function sweepForVerdict(url: string, request?: Partial<SweepRequest>): Promise<Report> {
  return waitFor(() => sweep(url, request), isWhole);
}

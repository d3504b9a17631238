// A report must not vouch for more than was looked at.
import { REST_OF_COMPLETE_SWEEP } from '../loop/out-of-time.ts';
import { verdictOf } from './answer.ts';
import type { Report } from './report.ts';

/** The same report, except that it does not say healthy. */
export function withDoubt(report: Report, doubt: string): Report {
  if (report.status === 'degraded') return report;
  const doubts = [doubt, ...(report.doubts ?? [])];
  const doubted: Report = { ...report, status: 'unknown', checked: undefined, doubts };
  return report.asked ? { ...doubted, verdict: verdictOf(doubted) } : doubted;
}

/** For the report of a sweep that was asked to be complete. */
export function withCompleteness(report: Report): Report {
  const rest = report.notChecked.find(({ check }) => check === REST_OF_COMPLETE_SWEEP);
  return { ...(rest ? withDoubt(report, rest.reason) : report), complete: !rest };
}

import { readReport } from './api.ts';
import { sleep, stopwatch } from './clock.ts';
import { messageOf, WrongReport } from './failure.ts';
import { AGENTS } from './lab.ts';
import { describe, differences, forbiddenFindings, type Report, relevantFindings } from './report.ts';
import type { Expectation } from './scenario.ts';

const POLL_SECONDS = 1;

/** What keeps a report from being the one that is waited for. */
export type Check = (report: Report) => string[];

/** Ways to pass time while reading the report. Each throws at the first forbidden finding or failed read. */
export function watch(expect: Expectation[]) {
  async function poll(): Promise<Report> {
    const report = await readReport();
    const forbidden = forbiddenFindings(report, expect);
    if (forbidden.length > 0)
      throw new WrongReport(`forbidden: ${forbidden.map(describe).join(', ')}`, report, forbidden);
    return report;
  }

  const wrong = (what: string, problems: string[], report: Report) =>
    new WrongReport(`${what}: ${problems.join('; ')}`, report, relevantFindings(report, expect));

  return {
    /** Lets the work end even after a wrong report, so that healing never overlaps staging. */
    async during<T>(work: Promise<T>): Promise<T> {
      let done = false;
      const ended = Promise.allSettled([work]).then(() => {
        done = true;
      });
      try {
        while (!done) {
          await poll();
          await Promise.race([ended, sleep(POLL_SECONDS)]);
        }
      } finally {
        await ended;
      }
      return work;
    },

    async until(what: string, limitSeconds: number, check: Check): Promise<{ report: Report; seconds: number }> {
      const elapsed = stopwatch();
      for (;;) {
        const seconds = elapsed();
        const report = await poll();
        const problems = check(report);
        if (problems.length === 0) return { report, seconds };
        if (elapsed() >= limitSeconds) throw wrong(`no ${what} within ${limitSeconds} s`, problems, report);
        await sleep(Math.max(0, Math.min(POLL_SECONDS, limitSeconds - elapsed())));
      }
    },

    async hold(seconds: number, check: Check): Promise<void> {
      for (const elapsed = stopwatch(); elapsed() < seconds; await sleep(POLL_SECONDS)) {
        const report = await poll();
        const problems = check(report);
        if (problems.length > 0) throw wrong('the verdict did not stand', problems, report);
      }
    },
  };
}

/** Waits for a clean report from all agents, and returns how long that took. Anything may come before it. */
export async function awaitHealthy(limitSeconds: number, alsoGone: Expectation[] = []): Promise<number> {
  for (const elapsed = stopwatch(); ; await sleep(POLL_SECONDS)) {
    const seconds = elapsed();
    const report = await readReport().catch(messageOf);
    const problems = typeof report === 'string' ? [report] : notHealthy(report, alsoGone);
    if (problems.length === 0) return seconds;
    if (elapsed() < limitSeconds) continue;
    const message = `not healthy within ${Math.round(limitSeconds)} s: ${problems.join('; ')}`;
    throw typeof report === 'string'
      ? new Error(message)
      : new WrongReport(message, report, relevantFindings(report, alsoGone));
  }
}

/** How a report falls short of health, in which even the info findings in `gone` are closed. */
export function notHealthy(report: Report, gone: Expectation[]): string[] {
  const left = relevantFindings(report, gone).filter((finding) => finding.severity === 'info');
  return [...differences(report, [], AGENTS), ...left.map((finding) => `${describe(finding)} is open`)];
}

import type { Finding, Report } from '../../core/report/report.ts';

export const EXIT = { healthy: 0, degraded: 1, unknown: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Something that the user can act on. It is printed without a stack trace, and the command exits 2. */
export class CliError extends Error {
  /** Further lines, such as what to try next. */
  readonly details: string[];

  constructor(message: string, ...details: string[]) {
    super(message);
    this.details = details;
  }
}

/** Tenant findings leave the status alone, so they count only where `isAskedAbout` says so. */
export function exitCodeOf(
  report: Pick<Report, 'status' | 'findings'>,
  isAskedAbout: (finding: Finding) => boolean = () => false,
): ExitCode {
  const asked = report.findings.some((finding) => finding.severity !== 'info' && isAskedAbout(finding));
  return asked ? EXIT.degraded : EXIT[report.status];
}

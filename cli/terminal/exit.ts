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

/** For a file that cannot be parsed at all. */
export const UTF16_HINT = 'If PowerShell\'s ">" wrote the file, it is probably UTF-16. Save it again as UTF-8.';

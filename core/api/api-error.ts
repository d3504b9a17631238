/** What is read of the Status object that the API server sends with an error. */
interface Status {
  message?: string;
  details?: { name?: string; kind?: string; retryAfterSeconds?: number };
}

const MAX_MESSAGE_LENGTH = 1000;

/** The API server answered, and not with success. */
export class ApiError extends Error {
  readonly code: number;
  readonly details: Status['details'];
  readonly retryAfterMs: number;

  constructor(code: number, status: Status, retryAfterHeader?: string) {
    super(String(status.message || `HTTP ${code}`).slice(0, MAX_MESSAGE_LENGTH));
    this.code = code;
    this.details = status.details;
    this.retryAfterMs = 1000 * (Number(retryAfterHeader ?? status.details?.retryAfterSeconds) || 0);
  }
}

/** The request went out on a live connection, and its answer did not come in time. */
export class NoAnswerError extends Error {}

export function statusCode(error: unknown): number | undefined {
  return error instanceof ApiError ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

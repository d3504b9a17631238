import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '../../core/api/api-error.ts';

const FIRST_DELAY_MS = 250;
/** Trying a server that is away costs it nothing, and its return should be seen at once. */
const UNREACHABLE_DELAY_MS = 1000;
const SERVER_ERROR_DELAY_MS = 5000;
/** Reached by doubling, since an API server that is starting denies everything for a moment. */
const DENIED_DELAY_MS = 30_000;
/** A type that is not installed may be at any moment, and its first objects follow at once. */
const NOT_FOUND_DELAY_MS = 8000;
const MAX_RETRY_AFTER_MS = 60_000;

export function isDenial(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === 403 || error.code === 404);
}

/** How long to wait after the same error has come `failures` times in a row. */
export function retryDelayMs(error: unknown, failures: number): number {
  const answered = error instanceof ApiError;
  const deniedMs = answered && error.code === 404 ? NOT_FOUND_DELAY_MS : DENIED_DELAY_MS;
  const limitMs = isDenial(error) ? deniedMs : answered ? SERVER_ERROR_DELAY_MS : UNREACHABLE_DELAY_MS;
  const delayMs = Math.min(limitMs, FIRST_DELAY_MS * 2 ** (failures - 1)) * (1 - Math.random() / 4);
  return Math.max(delayMs, answered ? Math.min(error.retryAfterMs, MAX_RETRY_AFTER_MS) : 0);
}

/** Ends early, and quietly, on abort. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

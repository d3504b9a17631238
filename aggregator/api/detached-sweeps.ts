// Sweeps that outlive their request. A complete sweep takes longer than proxies let a connection stay idle.
import { HttpError } from '../../core/api/http-error.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Report } from '../../core/report/report.ts';

/** A sweep that nobody asks after for this long is ended and forgotten. */
export const UNWATCHED_MS = 120_000;
const MAX_KEPT = 4;

export interface Finished {
  report: Report;
  /** Kept only if its evidence was asked for, and only until the next such sweep starts. */
  swept?: Assessment;
}

interface Detached {
  /** Unset while it runs. */
  end?: Finished | { error: unknown };
  timer: NodeJS.Timeout;
}

export interface DetachedSweeps {
  /** `start` may throw, to refuse. */
  add(id: string, start: (signal: AbortSignal) => Promise<Finished>): void;
  /** Keeps it alive. Throws what it failed with. */
  ask(id: string): Finished | 'running' | undefined;
}

export function createDetachedSweeps(): DetachedSweeps {
  const all = new Map<string, Detached>();

  function forget(id: string): void {
    clearTimeout(all.get(id)?.timer);
    all.delete(id);
  }

  return {
    add(id, start) {
      const unwatched = new AbortController();
      const sweeping = start(unwatched.signal);
      forget(id);
      for (const [other, { end }] of all) {
        if (end && 'swept' in end) end.swept = undefined;
        if (end && all.size >= MAX_KEPT) forget(other);
      }
      function giveUp(): void {
        unwatched.abort(new HttpError(404, 'Nobody asked after this sweep.'));
        forget(id);
      }
      const detached: Detached = { timer: setTimeout(giveUp, UNWATCHED_MS).unref() };
      all.set(id, detached);
      void sweeping
        .catch((error: unknown) => ({ error }))
        .then((end) => {
          detached.end = end;
        });
    },
    ask(id) {
      const detached = all.get(id);
      if (!detached) return undefined;
      const { end, timer } = detached;
      timer.refresh();
      if (end && 'error' in end) throw end.error;
      return end ?? 'running';
    },
  };
}

import { setMaxListeners } from 'node:events';

export interface Failure<Entrant> {
  entrant: Entrant;
  error: unknown;
}

/** Failures are in the order in which they happened. An aborted race lists only those that came before the abort. */
export type RaceResult<Entrant, Winner> = { winner: Winner } | { failures: Failure<Entrant>[] };

export interface RaceOptions<Entrant, Winner> {
  /** `over` aborts when the race ends, for the winner too, so an attempt must stop heeding it once it succeeds. */
  attempt(entrant: Entrant, over: AbortSignal): Promise<Winner>;
  /** Each entrant's head start on the next. */
  staggerMs: number;
  /** Releases what an attempt made if it succeeds after the race has ended. */
  discard?(late: Winner): void;
  signal?: AbortSignal;
}

/** Starts each entrant a stagger after the one before, or as soon as one fails. The first to succeed wins. */
export function race<Entrant, Winner>(
  entrants: readonly Entrant[],
  { attempt, staggerMs, discard, signal }: RaceOptions<Entrant, Winner>,
): Promise<RaceResult<Entrant, Winner>> {
  return new Promise((resolve) => {
    const over = new AbortController();
    setMaxListeners(entrants.length, over.signal);
    const unstarted = entrants.values();
    const failures: Failure<Entrant>[] = [];
    let timer: NodeJS.Timeout | undefined;

    function finish(result: RaceResult<Entrant, Winner>): void {
      clearTimeout(timer);
      signal?.removeEventListener('abort', giveUp);
      over.abort();
      resolve(result);
    }

    function giveUp(): void {
      finish({ failures });
    }

    function startNext(): void {
      clearTimeout(timer);
      const { done, value: entrant } = unstarted.next();
      if (done) {
        if (failures.length === entrants.length) giveUp();
        return;
      }
      timer = setTimeout(startNext, staggerMs);
      attempt(entrant, over.signal).then(
        (winner) => (over.signal.aborted ? discard?.(winner) : finish({ winner })),
        (error: unknown) => {
          if (over.signal.aborted) return;
          failures.push({ entrant, error });
          startNext();
        },
      );
    }

    signal?.addEventListener('abort', giveUp);
    if (signal?.aborted) giveUp();
    else startNext();
  });
}

import { setMaxListeners } from 'node:events';

export type RaceResult<Entrant, Winner> = { winner: Winner } | { failures: { entrant: Entrant; error: unknown }[] };

/**
 * Starts each entrant a stagger after the one before, or as soon as one fails. The first to succeed wins;
 * the rest are aborted, and closed if they succeed all the same.
 */
export function race<Entrant, Winner extends { close(): void }>(
  entrants: readonly Entrant[],
  attempt: (entrant: Entrant, signal: AbortSignal) => Promise<Winner>,
  staggerMs: number,
  signal: AbortSignal,
): Promise<RaceResult<Entrant, Winner>> {
  return new Promise((resolve) => {
    const over = new AbortController();
    setMaxListeners(entrants.length, over.signal);
    const unstarted = [...entrants];
    const failures: { entrant: Entrant; error: unknown }[] = [];
    let timer: NodeJS.Timeout | undefined;

    function finish(result: RaceResult<Entrant, Winner>): void {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
      over.abort();
      resolve(result);
    }

    function giveUp(): void {
      finish({ failures });
    }

    function startNext(): void {
      clearTimeout(timer);
      const entrant = unstarted.shift();
      if (entrant === undefined) {
        if (failures.length === entrants.length) giveUp();
        return;
      }
      timer = setTimeout(startNext, staggerMs);
      attempt(entrant, over.signal).then(
        (winner) => (over.signal.aborted ? winner.close() : finish({ winner })),
        (error: unknown) => {
          if (over.signal.aborted) return;
          failures.push({ entrant, error });
          startNext();
        },
      );
    }

    signal.addEventListener('abort', giveUp);
    if (signal.aborted) giveUp();
    else startNext();
  });
}

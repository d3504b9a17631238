export interface ChainOptions {
  /** How long a job that has not ended holds up the next. */
  patienceMs(): number;
  /** Once for each batch, the chain waits this long instead if the job before has not ended either. */
  pauseMs?: number;
}

export interface Chain {
  /** Resolves when all of them have ended. A job must not reject. */
  run(jobs: (() => Promise<void>)[]): Promise<void>;
  stop(): void;
}

/**
 * Starts each job when the one before it has ended. So no reply waits unread while other probes are being sent, which
 * would add to its measured time.
 */
export function createChain({ patienceMs, pauseMs }: ChainOptions): Chain {
  /** In reverse, so that the next is cheap to take. */
  let queue: (() => Promise<void>)[] = [];
  let latest: { ended: boolean } | undefined;
  let timer: NodeJS.Timeout | undefined;
  let mayPause = false;

  function startNext(): void {
    clearTimeout(timer);
    timer = undefined;
    const job = queue.pop();
    if (!job) return;
    const [before, own] = [latest, { ended: false }];
    latest = own;
    // Timers run before the poll for I/O, and a reply that has already arrived must be read first.
    const goOn = (): unknown => setImmediate(() => latest === own && !own.ended && stopWaiting());
    function stopWaiting(): void {
      if (mayPause && before?.ended === false && queue.length > 0) {
        mayPause = false;
        timer = setTimeout(goOn, pauseMs);
      } else startNext();
    }
    timer = setTimeout(goOn, patienceMs());
    job().then(() => {
      own.ended = true;
      if (latest === own) startNext();
    });
  }

  return {
    run: (jobs) =>
      new Promise((resolve) => {
        let left = jobs.length;
        if (left === 0) return resolve();
        const count = (): void => void (--left === 0 && resolve());
        queue = [...jobs.map((job) => () => job().then(count)).reverse(), ...queue];
        if (timer) return;
        latest = undefined;
        mayPause = pauseMs !== undefined;
        startNext();
      }),
    stop() {
      queue = [];
      clearTimeout(timer);
    },
  };
}

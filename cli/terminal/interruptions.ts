const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Interruptions {
  /** The first signal ends the work. */
  first: AbortSignal;
  /** The second ends the wait for what follows it. */
  second: AbortSignal;
  release(): void;
}

/** Keeps the process alive through signals, so that it can remove what it made, or print what it found. */
export function catchInterruptions(): Interruptions {
  const [first, second] = [new AbortController(), new AbortController()];
  const interrupt = (): void => (first.signal.aborted ? second : first).abort();
  for (const signal of SIGNALS) process.on(signal, interrupt);
  return {
    first: first.signal,
    second: second.signal,
    release() {
      for (const signal of SIGNALS) process.off(signal, interrupt);
    },
  };
}

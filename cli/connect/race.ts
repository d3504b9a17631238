export interface Attempt<T> {
  name: string;
  run(): Promise<T>;
}

export interface Failed {
  name: string;
  error: unknown;
}

/** Starts each attempt when the one before it has failed or had its head start. The first success wins. */
export function race<T>(attempts: Attempt<T>[], headStartMs: number): Promise<{ won: T } | { failed: Failed[] }> {
  return new Promise((resolve) => {
    const waiting = [...attempts.entries()];
    const failed: Failed[] = [];
    let running = 0;
    let timer: NodeJS.Timeout | undefined;

    function startNext(): void {
      clearTimeout(timer);
      const next = waiting.shift();
      if (!next) {
        if (running === 0) resolve({ failed });
        return;
      }
      const [index, { name, run }] = next;
      running += 1;
      if (waiting.length > 0) timer = setTimeout(startNext, headStartMs);
      run().then(
        (won) => {
          waiting.length = 0;
          clearTimeout(timer);
          resolve({ won });
        },
        (error) => {
          running -= 1;
          failed[index] = { name, error };
          startNext();
        },
      );
    }
    startNext();
  });
}

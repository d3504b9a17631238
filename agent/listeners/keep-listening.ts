import type { Logger } from 'pino';
import { messageOf } from '../probes/outcome.ts';
import type { Close } from './accept.ts';

export interface Listener {
  /** Why it is not listening, if it is not. */
  error(): string | undefined;
  close: Close;
}

/** Resolves after the first try. A port that cannot be had is tried again until it can. */
export async function keepListening(
  name: string,
  listen: () => Promise<Close>,
  retryMs: number,
  log: Logger,
): Promise<Listener> {
  let error: string | undefined;
  let release: Close | undefined;
  let closed = false;

  async function attempt(): Promise<void> {
    try {
      release = await listen();
      if (error) log.info(`${name}: now listening`);
      error = undefined;
    } catch (cause) {
      const line = `${name}: ${(cause as NodeJS.ErrnoException).code ?? messageOf(cause)}`;
      if (line !== error) log.warn(`cannot listen, and will keep trying: ${line}`);
      error = line;
      const timer = setTimeout(attempt, retryMs);
      release = () => clearTimeout(timer);
    }
    if (closed) release();
  }

  await attempt();
  return {
    error: () => error,
    close() {
      closed = true;
      release?.();
    },
  };
}

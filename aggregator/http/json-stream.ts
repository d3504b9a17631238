// Sends an answer that is too large to make in one go.
import type { ServerResponse } from 'node:http';
import { setImmediate as yieldToIo } from 'node:timers/promises';

/** A reader that takes nothing for this long is cut off, as it keeps everyone else waiting. */
const STALL_MS = 30_000;

function drains(response: ServerResponse, withinMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (drained: boolean): void => {
      clearTimeout(timer);
      response.off('drain', onDrain).off('close', giveUp);
      resolve(drained);
    };
    const onDrain = (): void => finish(true);
    const giveUp = (): void => finish(false);
    const timer = setTimeout(giveUp, withinMs);
    response.on('drain', onDrain).on('close', giveUp);
  });
}

/** Writes no faster than the reader takes, and lets other work in after each piece. */
export async function sendPieces(
  response: ServerResponse,
  pieces: Iterable<string> | AsyncIterable<Buffer>,
  stallMs: number = STALL_MS,
): Promise<void> {
  for await (const piece of pieces) {
    if (response.destroyed || !(response.write(piece) || (await drains(response, stallMs)))) {
      response.destroy();
      return;
    }
    await yieldToIo();
  }
  response.end();
}

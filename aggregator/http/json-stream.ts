// JSON that is too large to make in one go: the evidence of 5,000 nodes is some 200 MB.
import type { ServerResponse } from 'node:http';
import { setImmediate as yieldToIo } from 'node:timers/promises';

/** A few milliseconds of work. */
const PIECE_CHARACTERS = 256 * 1024;
/** A reader that takes nothing for this long is cut off, as it keeps everyone else waiting. */
const STALL_MS = 30_000;

/** Objects are taken apart, and lists into their items. */
function* partsOf(value: unknown): Generator<string> {
  if (Array.isArray(value)) {
    yield '[';
    for (const [index, item] of value.entries()) yield `${index > 0 ? ',' : ''}${JSON.stringify(item) ?? 'null'}`;
    yield ']';
  } else if (typeof value === 'object' && value !== null) {
    yield '{';
    const entries = Object.entries(value).filter(([, inner]) => inner !== undefined);
    for (const [index, [key, inner]] of entries.entries()) {
      yield `${index > 0 ? ',' : ''}${JSON.stringify(key)}:`;
      yield* partsOf(inner);
    }
    yield '}';
  } else yield JSON.stringify(value);
}

/** Joined, they are what `JSON.stringify` makes of plain data. Each is made only when it is asked for. */
export function* jsonPieces(value: object): Generator<string> {
  let piece = '';
  for (const part of partsOf(value)) {
    piece += part;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = '';
  }
  yield `${piece}\n`;
}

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
  pieces: Iterable<string>,
  stallMs: number = STALL_MS,
): Promise<void> {
  for (const piece of pieces) {
    if (response.destroyed || !(response.write(piece) || (await drains(response, stallMs)))) {
      response.destroy();
      return;
    }
    await yieldToIo();
  }
  response.end();
}

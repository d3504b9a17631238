// JSON that is too large to make in one go: the evidence of 5,000 nodes is some 200 MB.

/** A few milliseconds of work. */
const PIECE_CHARACTERS = 256 * 1024;

/** Objects are taken apart, and lists into their items. A list may be one that is made as it is read. */
function* partsOf(value: unknown): Generator<string> {
  if (typeof value === 'object' && value !== null && Symbol.iterator in value) {
    yield '[';
    let index = 0;
    for (const item of value as Iterable<unknown>) yield `${index++ > 0 ? ',' : ''}${JSON.stringify(item) ?? 'null'}`;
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

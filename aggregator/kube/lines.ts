const NEWLINE = 0x0a;

/** Splits a stream at newlines. A line over `maxBytes` is given as undefined, and a cut-off last one not at all. */
export async function* lines(source: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let bytes = 0;
  for await (let chunk of source) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield bytes + end > maxBytes ? undefined : Buffer.concat([...parts, chunk.subarray(0, end)]).toString();
      parts = [];
      bytes = 0;
      chunk = chunk.subarray(end + 1);
    }
    bytes += chunk.length;
    if (bytes <= maxBytes) parts.push(chunk);
  }
}

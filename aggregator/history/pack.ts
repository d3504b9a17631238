// Compresses the evidence of one moment while probing goes on.
import { pipeline } from 'node:stream/promises';
import { setImmediate as yieldToIo } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import { jsonPieces } from '../../core/basics/json-pieces.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Series } from '../../core/evidence/series.ts';
import { type Snapshot, saveEvidence, saveSeries } from '../../core/evidence/snapshot.ts';
import type { Report } from '../../core/report/report.ts';
import { createUrlRedactor } from '../../runtime/redact.ts';
import { inSlices } from '../scheduling/slices.ts';

/** More than a piece packs into, as each chunk takes a turn of the event loop. */
const CHUNK_BYTES = 64 * 1024;

/** Field by field, since an outage troubles tens of thousands, and a spread of the store's series is slow. */
function copyOf({ probe, everyMs, samples, failures, failingSince, lastOkAt, lastFailedAt }: Series): Series {
  return { probe, everyMs, samples: [...samples], failures, failingSince, lastOkAt, lastFailedAt };
}

/**
 * Only the series that tell of trouble are copied first, since a copy of all would take much memory.
 * The others had passed until then, so each is put back as it was when its turn comes.
 */
export function* seriesAsNow({ series, index, now }: Snapshot): Steps<Iterable<Series>> {
  const copies = new Map<Series, Series>();
  const all = [...series.values()];
  yield* visit([...index.troubled, ...index.sluggish, ...index.followUps], (each) => {
    copies.set(each, copyOf(each));
  });
  function asThen({ probe, everyMs, samples: since, lastOkAt, lastFailedAt }: Series): Series {
    const samples = since.filter(({ at, fault }) => at <= now && !fault);
    const ifBefore = (at?: number): number | undefined => (at !== undefined && at <= now ? at : undefined);
    const passedAt = samples.at(-1)?.at ?? ifBefore(lastOkAt);
    const failedAt = ifBefore(lastFailedAt);
    const wasEarlier = (failedAt ?? Infinity) < (passedAt ?? 0);
    return {
      probe,
      everyMs,
      samples,
      failures: 0,
      lastOkAt: passedAt,
      lastFailedAt: wasEarlier ? failedAt : undefined,
    };
  }
  return (function* () {
    for (const each of all) yield saveSeries(copies.get(each) ?? asThen(each));
  })();
}

/** Lets other work in after each piece. It rejects if the result is over `maxBytes`. */
export async function gzipPieces(
  pieces: Iterable<string>,
  { level, maxBytes = Number.POSITIVE_INFINITY }: { level?: number; maxBytes?: number },
): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  await pipeline(
    async function* () {
      for (const piece of pieces) {
        yield piece;
        await yieldToIo();
      }
    },
    createGzip({ level, chunkSize: CHUNK_BYTES }),
    async (packed: AsyncIterable<Buffer>) => {
      for await (const chunk of packed) {
        bytes += chunk.length;
        if (bytes > maxBytes) throw new Error(`it is over ${maxBytes} bytes when compressed`);
        chunks.push(chunk);
      }
    },
  );
  return chunks;
}

/** The evidence with its report, as gzipped JSON. It rejects if that is over `maxBytes`. */
export async function packEvidence(snapshot: Snapshot, report: Report, maxBytes: number): Promise<Buffer> {
  const rest = saveEvidence({ ...snapshot, series: new Map() });
  const whole = { ...rest, series: await inSlices(seriesAsNow(snapshot)), report };
  const redact = createUrlRedactor();
  function* redacted(): Iterable<string> {
    for (const piece of jsonPieces(whole)) yield redact(piece);
  }
  return Buffer.concat(await gzipPieces(redacted(), { maxBytes }));
}

// Takes in evidence of any size. Its series are set aside, compressed, as they arrive, so it is never whole in memory.
import { Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { constants, createGunzip, deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Series } from '../../core/evidence/series.ts';
import { MAX_ANSWER_BYTES } from '../kube/exchange.ts';
import { GZIP_MAGIC, tooLargeToSave } from './file.ts';
import { weightOf } from './format.ts';
import { createSeriesSplitter } from './split-series.ts';

export interface Download<T> {
  /** Its list of series is empty. */
  answer: T;
  /** Each call reads them anew. */
  series(): Iterable<Series>;
  /** Their share of a bundle's room. */
  weight: number;
}

/** Unpacks the body if it is compressed, which it is where the aggregator knows how. */
async function* unpacked(body: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const chunks = body[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  async function* whole(): AsyncIterable<Buffer> {
    yield first.value;
    yield* { [Symbol.asyncIterator]: () => chunks };
  }
  // No JSON text begins with that byte.
  if (first.value[0] !== GZIP_MAGIC[0]) yield* whole();
  else yield* Readable.from(whole()).compose<Readable>(createGunzip({ chunkSize: 256 * 1024 }));
}

export async function readDownload<T>(body: AsyncIterable<Buffer>): Promise<Download<T>> {
  const batches: Buffer[] = [];
  let weight = 0;
  let bytesHeld = 0;
  const splitter = createSeriesSplitter((list) => {
    const packed = deflateRawSync(list, { level: constants.Z_BEST_SPEED });
    batches.push(packed);
    bytesHeld += packed.length;
    weight += weightOf(list);
  });
  const decoder = new StringDecoder();
  for await (const chunk of unpacked(body)) {
    splitter.add(decoder.write(chunk));
    if (bytesHeld + splitter.held() > MAX_ANSWER_BYTES) throw tooLargeToSave();
  }
  function* series(): Iterable<Series> {
    for (const packed of batches) yield* JSON.parse(inflateRawSync(packed).toString());
  }
  try {
    return { answer: JSON.parse(splitter.rest()), series, weight };
  } catch {
    throw new Error('the answer is not JSON');
  }
}

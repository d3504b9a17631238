// Sends evidence. It is compressed as fast as it can be read from the store, which moves on, and then goes out at the
// reader's pace. So a slow reader gets one moment too, and costs a twentieth of the size in memory.
import { Readable } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { HttpError } from '../../core/api/http-error.ts';
import { hash } from '../../core/basics/hash.ts';
import { jsonPieces } from '../../core/basics/json-pieces.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Series } from '../../core/evidence/series.ts';
import { type Snapshot, saveEvidence, saveSeries } from '../../core/evidence/snapshot.ts';
import { createTrimmer } from '../../core/evidence/trim.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { gzipPieces, seriesAsNow } from '../history/pack.ts';
import { JSON_TYPE, type Reply } from '../http/server.ts';
import { inSlices } from '../scheduling/slices.ts';

/** The size of all the series is worked out from about this many. */
const SERIES_WEIGHED = 10_000;

export interface Gathered {
  assessment: Assessment;
  /** Puts the evidence in its place in the answer. */
  wrap?(evidence: object): object;
}

export type SendEvidence = (query: URLSearchParams, gather: () => Gathered | Promise<Gathered>) => Promise<Reply>;

export function gzipReply(chunks: Buffer[], query: URLSearchParams): Reply {
  const packed = Readable.from(chunks);
  if (query.get('gzip') === 'true') return { type: 'application/gzip', body: packed };
  return { type: JSON_TYPE, body: packed.pipe(createGunzip({ chunkSize: 256 * 1024 })) };
}

function readTrimTo(query: URLSearchParams): number | undefined {
  const text = query.get('trimTo');
  if (text === null) return undefined;
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new HttpError(400, 'must be a number of bytes', 'trimTo');
  return Number(text);
}

/** A probe that passes may have had all its samples replaced before its turn. A later success is better than none. */
function* neverBlank(frozen: Iterable<Series>, live: Snapshot['series']): Iterable<Series> {
  for (const each of frozen) {
    const later = each.samples.length === 0 ? live.get(each.probe.id) : undefined;
    yield later?.failures === 0 ? saveSeries(later) : each;
  }
}

function* evidenceOf({ snapshot, findings, diagnosis }: Assessment, trimTo: number | undefined): Steps<object> {
  const series = neverBlank(yield* seriesAsNow(snapshot), snapshot.series);
  yield;
  const rest = saveEvidence({ ...snapshot, series: new Map() });
  if (trimTo === undefined) return { ...rest, series };

  let room = trimTo;
  for (const piece of jsonPieces(rest)) {
    room -= piece.length;
    yield;
  }
  const controls = new Set(diagnosis.wanted.slice(0, diagnosis.askedFor).map(({ id }) => id));
  const weigh = (each: Series): number => JSON.stringify(each).length + 1;
  const trimmer = createTrimmer({ now: snapshot.now, findings, controls, weigh });
  const stride = Math.ceil(snapshot.series.size / SERIES_WEIGHED);
  yield* visit(snapshot.series.values(), (each) => {
    if (hash(each.probe.id) % stride === 0) trimmer.measure(saveSeries(each), stride);
  });
  // It comes after the series, and so is written once they are counted.
  const leftOut = { samples: 0, passing: 0, failing: 0 };
  return { ...rest, series: trimmer.fit(series, room, leftOut), leftOut };
}

export async function packDownload({ assessment, wrap }: Gathered, trimTo?: number): Promise<Buffer[]> {
  const evidence = await inSlices(evidenceOf(assessment, trimTo));
  return gzipPieces(jsonPieces(wrap?.(evidence) ?? evidence), { level: constants.Z_BEST_SPEED });
}

/** One at a time, since each is held in memory until its reader has finished. */
export function createEvidenceSender(): SendEvidence {
  let isSending = false;
  const done = (): void => {
    isSending = false;
  };
  return async (query, gather) => {
    const trimTo = readTrimTo(query);
    if (isSending) throw new HttpError(429, 'Evidence is being sent to someone else; try again in a few seconds.');
    isSending = true;
    try {
      return { ...gzipReply(await packDownload(await gather(), trimTo), query), done };
    } catch (error) {
      done();
      throw error;
    }
  };
}

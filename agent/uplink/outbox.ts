import { hash } from 'node:crypto';
import { create, toBinary } from '@bufbuild/protobuf';
import { MAX_MESSAGE_BYTES } from '../../proto/binding.ts';
import {
  type DnsRecord,
  type Probe,
  Reason,
  type Report,
  ReportSchema,
  type Result,
  ResultSchema,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Run } from '../probes/outcome.ts';
import { localError } from '../probes/outcome.ts';

/** Encoded size. Half the limit leaves room for what is added on sending. */
const MAX_REPORT_BYTES = MAX_MESSAGE_BYTES / 2;
/** Encoded size of all that waits for the stream. Runs past it are counted and dropped. */
const MAX_BUFFERED_BYTES = 2 * MAX_MESSAGE_BYTES;
/** Three varints: the most that an unchanged run takes, or that a Result's age and framing add. */
const ENTRY_BYTES = 15;
/** One is kept for each probe, so a longer one is hashed. */
const MAX_FINGERPRINT_LENGTH = 256;
const MAX_UINT32 = 0xffff_ffff;

/** When a run should be sent. A new plan's first answers can wait for each other, but not for the round. */
export type Urgency = 'now' | 'soon' | 'with-round';

export interface Outbox {
  add(probe: Probe, run: Run, origin: 'plan' | 'task'): Urgency;
  forget(probeId: number): void;
  isEmpty(): boolean;
  /** Whether a planned probe has begun to fail since the last call. */
  takeNewFailure(): boolean;
  /** The oldest report's worth of runs, aged as of now. Empty if there are none. */
  take(): Report;
}

interface Batch {
  results: { result: Result; startedAtMs: number }[];
  /** As lists of numbers, since an object for each run would outlive the young generation. */
  unchanged: { ids: number[]; rttUs: number[]; startedAtMs: number[] };
  unchangedIds: Set<number>;
  bytes: number;
}

function emptyBatch(): Batch {
  return { results: [], unchanged: { ids: [], rttUs: [], startedAtMs: [] }, unchangedIds: new Set(), bytes: 0 };
}

/** The length keeps data that holds a separator from passing for two records. */
function section(records: DnsRecord[]): string {
  if (records.length === 0) return '';
  return records
    .map(({ name, type, data }) => `${name} ${type} ${data.length} ${data}`)
    .sort()
    .join();
}

/** Equal for answers that differ only in TTLs, order or the random label. */
function fingerprint({ kind }: Probe, run: Run): string {
  const { dns, responder, seenAs, replySource, inspection, httpStatus, reload } = run;
  if (seenAs) return `${responder} ${seenAs}`;
  if (inspection) {
    // The table's size is news only by the twentieth.
    const { count = 0, max = 1, drops } = inspection.conntrack ?? {};
    return JSON.stringify({ ...inspection, conntrack: [Math.floor((20 * count) / max), drops] });
  }
  if (!dns) return responder ?? String(httpStatus ?? reload ?? '');
  const flags = `${dns.rcode} ${dns.authoritative} ${dns.recursionAvailable} ${dns.truncated} ${replySource}`;
  const whole = `${dns.name} ${flags}|${section(dns.answers)}|${section(dns.authorities)}|${section(dns.additionals)}`;
  const label = kind.case === 'dns' && kind.value.randomLabel ? dns.name.split('.')[0] : undefined;
  const text = label ? whole.replaceAll(label, '') : whole;
  return text.length <= MAX_FINGERPRINT_LENGTH ? text : hash('sha256', text, 'base64');
}

function uint32(value: number): number {
  return Math.min(Math.round(value), MAX_UINT32);
}

/** Holds runs until the stream takes them, and shortens those that say nothing new. */
export function createOutbox(maxBufferedBytes: number = MAX_BUFFERED_BYTES): Outbox {
  const lastAnswers = new Map<number, string | undefined>();
  const batches: Batch[] = [];
  let bufferedBytes = 0;
  let dropped = 0;
  let hasNewFailure = false;

  function reserve(bytes: number, suits: (batch: Batch) => boolean): Batch | undefined {
    if (bufferedBytes + bytes > maxBufferedBytes) {
      dropped++;
      return undefined;
    }
    let batch = batches.at(-1);
    if (!batch || batch.bytes + bytes > MAX_REPORT_BYTES || !suits(batch)) {
      batch = emptyBatch();
      batches.push(batch);
    }
    batch.bytes += bytes;
    bufferedBytes += bytes;
    return batch;
  }

  function add(probe: Probe, run: Run, origin: 'plan' | 'task'): Urgency {
    const { startedAtMs } = run;
    const probeId = probe.id;
    const rttUs = uint32(run.rttUs);
    // A host's steps may have failed though the run was answered, so it is always sent in full.
    const mayRepeat = origin === 'plan' && run.reason === Reason.ANSWERED && !run.host && !run.runs && !run.load;
    const answer = mayRepeat ? fingerprint(probe, run) : undefined;
    if (answer !== undefined && answer === lastAnswers.get(probeId)) {
      const batch = reserve(ENTRY_BYTES, () => true);
      batch?.unchanged.ids.push(probeId);
      batch?.unchanged.rttUs.push(rttUs);
      batch?.unchanged.startedAtMs.push(startedAtMs);
      batch?.unchangedIds.add(probeId);
      return 'with-round';
    }

    const result = create(ResultSchema, { ...run, probeId, rttUs });
    const bytes = toBinary(ResultSchema, result).length + ENTRY_BYTES;
    if (bytes > MAX_REPORT_BYTES) {
      return add(probe, { ...localError('the answer is too large to report'), startedAtMs, rttUs }, origin);
    }
    // Earlier unchanged runs must arrive first, or they would be taken for repeats of this Result.
    const batch = reserve(bytes, ({ unchangedIds }) => !unchangedIds.has(probeId));
    batch?.results.push({ result, startedAtMs });
    hasNewFailure ||= origin === 'plan' && run.reason !== Reason.ANSWERED && lastAnswers.get(probeId) !== undefined;
    const isFirstAnswer = answer !== undefined && !lastAnswers.has(probeId);
    // One that was never planned, as past the limit on probes, is never forgotten either.
    if (origin === 'plan' && (run.reason !== Reason.LOCAL_ERROR || lastAnswers.has(probeId)))
      lastAnswers.set(probeId, batch && answer);
    else lastAnswers.delete(probeId);
    return isFirstAnswer ? 'soon' : 'now';
  }

  return {
    add,
    forget: (probeId) => lastAnswers.delete(probeId),
    isEmpty: () => batches.length === 0,
    takeNewFailure() {
      const had = hasNewFailure;
      hasNewFailure = false;
      return had;
    },
    take() {
      const { results, unchanged, bytes } = batches.shift() ?? emptyBatch();
      const nowMs = performance.now();
      const report = create(ReportSchema, {
        results: results.map(({ result, startedAtMs }) => ({ ...result, ageMs: uint32(nowMs - startedAtMs) })),
        unchangedIds: unchanged.ids,
        unchangedAgeMs: unchanged.startedAtMs.map((startedAtMs) => uint32(nowMs - startedAtMs)),
        unchangedRttUs: unchanged.rttUs,
        dropped: uint32(dropped),
      });
      bufferedBytes -= bytes;
      dropped = 0;
      return report;
    },
  };
}

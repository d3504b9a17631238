import { create, equals, type MessageInitShape } from '@bufbuild/protobuf';
import { type StatusObject, status } from '@grpc/grpc-js';
import {
  type Directory,
  ExchangeRequestSchema,
  type ExchangeResponse,
  type Facts,
  FactsSchema,
  type Probe,
  Reason,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import { VERSION } from '../../proto/version.ts';
import type { Dialer } from '../basics/dialer.ts';
import type { Run } from '../probes/outcome.ts';
import type { Surroundings } from '../probes/surroundings.ts';
import { runProbe } from '../runner/run-probe.ts';
import { createSchedule } from '../schedule/schedule.ts';
import type { Connection } from './connection.ts';
import { createLoopDelay } from './loop-delay.ts';
import { createOutbox } from './outbox.ts';

/** Failures come in bursts, and this lets a burst share one report. */
const COALESCE_MS = 20;
/** A probe's first answer that missed its batch's report waits this long for others. */
const STRAGGLERS_MS = 250;

export interface SessionOptions {
  network: 'pod' | 'host';
  dialer: Dialer;
  self?: Surroundings;
  /** That of this agent's own carrier. */
  carrierKey?: Uint8Array;
  /** Never rejects. */
  readFacts(): Promise<Facts>;
  onDirectory(directory: Directory): void;
  onCarrier(key: Uint8Array): void;
  onReconnectWithin(withinMs: number): void;
}

/** One Exchange stream. Its plan, its tasks and its unsent results end with it. */
export interface Session {
  connection: Connection;
  /** The aggregator has sent something, so it has taken the Hello. */
  accepted: Promise<void>;
  /** Resolves, with the reason, once all is closed. */
  ended: Promise<string>;
  isOpen(): boolean;
  /** With no goodbye. */
  close(): void;
  sayGoodbye(waitMs: number): Promise<void>;
}

const RUNS_ON_HOST_NETWORK: Record<NonNullable<Probe['kind']['case']>, boolean> = {
  dns: true,
  echo: true,
  connect: true,
  inspect: true,
  health: true,
  reload: true,
  reach: true,
  host: false,
  target: false,
};

function runsOnHostNetwork({ kind }: Probe): boolean {
  if (kind.case === 'reach' && kind.value.url) return false;
  return !kind.case || RUNS_ON_HOST_NETWORK[kind.case];
}

/** Hosts, URLs and their redirects are tenants' input, which must not steer requests from the node's own network. */
function runIfAllowed(probe: Probe, { network, dialer, self }: SessionOptions, signal: AbortSignal): Promise<Run> {
  if (network === 'pod' || runsOnHostNetwork(probe)) return runProbe(probe, dialer, signal, self);
  return Promise.resolve({
    reason: Reason.UNSUPPORTED,
    detail: 'only pod agents probe hosts',
    startedAtMs: performance.now(),
    rttUs: 0,
  });
}

export function openSession(connection: Connection, firstFacts: Facts, options: SessionOptions): Session {
  const stream = connection.openExchange();
  const outbox = createOutbox();
  const loopDelay = createLoopDelay();
  let phase: 'open' | 'leaving' | 'closed' = 'open';
  let sentFacts = firstFacts;
  let flushTimer: NodeJS.Timeout | undefined;
  let laterFlushTimer: NodeJS.Timeout | undefined;

  const schedule = createSchedule({
    run: (probe, signal) => loopDelay.during(() => runIfAllowed(probe, options, signal)),
    onRun(probe, run, origin) {
      const urgency = outbox.add(probe, run, origin);
      if (urgency === 'now') flushTimer ??= setTimeout(flush, COALESCE_MS);
      else if (urgency === 'soon') laterFlushTimer ??= setTimeout(flush, STRAGGLERS_MS);
    },
    onRemoved: outbox.forget,
    onBatch: endBatch,
  });

  function send(message: MessageInitShape<typeof ExchangeRequestSchema>['message']): void {
    stream.write(create(ExchangeRequestSchema, { message }));
  }

  // grpc-js queues without bound, so runs stay in the outbox while the stream is behind.
  function canSend(): boolean {
    return phase === 'open' && !stream.writableNeedDrain;
  }

  function sendReport(): void {
    send({ case: 'report', value: { ...outbox.take(), loopDelayMs: loopDelay.takeMs() } });
  }

  function flush(): void {
    clearTimeout(flushTimer);
    clearTimeout(laterFlushTimer);
    flushTimer = undefined;
    laterFlushTimer = undefined;
    while (canSend() && !outbox.isEmpty()) sendReport();
    // What broke the probe may have broken this route too.
    if (outbox.takeNewFailure()) connection.ping();
  }

  /** The report, the ping and the reading of the facts share the batch's wake-up. */
  async function endBatch(lateMs: number): Promise<void> {
    loopDelay.note(lateMs);
    if (canSend()) sendReport();
    flush();
    connection.ping();
    const facts = await options.readFacts();
    if (!canSend() || equals(FactsSchema, facts, sentFacts)) return;
    sentFacts = facts;
    send({ case: 'facts', value: facts });
  }

  function receive({ message }: ExchangeResponse): void {
    if (phase !== 'open') return;
    switch (message.case) {
      case 'plan':
        schedule.update(message.value);
        if (message.value.reconnectWithinMs > 0) options.onReconnectWithin(message.value.reconnectWithinMs);
        break;
      case 'task':
        schedule.runTask(message.value);
        break;
      case 'directory':
        options.onDirectory(message.value);
        break;
      case 'carrier':
        options.onCarrier(message.value.key);
        break;
    }
  }

  function stopWork(): void {
    schedule.stop();
    loopDelay.stop();
    clearTimeout(flushTimer);
    clearTimeout(laterFlushTimer);
  }

  function close(): void {
    if (phase === 'closed') return;
    phase = 'closed';
    stopWork();
    stream.cancel();
    connection.close();
  }

  const accepted = new Promise<void>((resolve) => stream.once('data', () => resolve()));
  const ended = new Promise<string>((resolve) => {
    stream.on('status', ({ code, details }: StatusObject) => {
      close();
      resolve(`${status[code]}: ${details}`);
    });
  });
  // Every error also comes as a status.
  stream.on('error', () => {});
  stream.on('data', receive);
  stream.on('drain', flush);
  const { route, carried } = connection;
  send({
    case: 'hello',
    value: { version: VERSION, route, carried, carrierKey: options.carrierKey, facts: firstFacts },
  });

  return {
    connection,
    accepted,
    ended,
    isOpen: () => phase === 'open',
    close,
    async sayGoodbye(waitMs) {
      if (phase !== 'open') return;
      flush();
      phase = 'leaving';
      stopWork();
      send({ case: 'goodbye', value: {} });
      stream.end();
      // Only the aggregator's end of the stream proves that the goodbye arrived.
      const timer = setTimeout(close, waitMs);
      await ended;
      clearTimeout(timer);
    },
  };
}

// An agent's connection as the aggregator sees it, on bare HTTP/2: grpc-js would cost more than what is measured.
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from 'node:http2';
import { connect as connectTcp } from 'node:net';
import { connect as connectTls, type SecureContext } from 'node:tls';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { pingGapMs, type Timings } from '../../../agent/basics/timings.ts';
import { agentService, ROUTE_CHECK_BYTES } from '../../../proto/binding.ts';
import * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { race } from '../../../runtime/race.ts';

export interface StreamOptions {
  port: number;
  serverName: string;
  secureContext: SecureContext;
  token: string;
  timings: Timings;
  onOpen(): void;
  onMessage(message: pb.ExchangeResponse): void;
  /** Once, whether or not it ever opened. */
  onEnd(isRefused: boolean): void;
}

export interface Stream {
  send(message: MessageInitShape<typeof pb.ExchangeRequestSchema>['message']): void;
  /** From now on nothing passes, and only the keepalive ends it. */
  blackhole(): void;
  close(): void;
}

const HEADER_BYTES = 5;
const { checkRoute, exchange } = agentService;

function frame(body: Buffer): Buffer {
  const framed = Buffer.allocUnsafe(HEADER_BYTES + body.length);
  framed.writeUInt8(0);
  framed.writeUInt32BE(body.length, 1);
  body.copy(framed, HEADER_BYTES);
  return framed;
}

const ROUTE_CHECK = frame(
  checkRoute.requestSerialize(create(pb.CheckRouteRequestSchema, { padding: new Uint8Array(ROUTE_CHECK_BYTES) })),
);

export function openStream({ port, serverName, secureContext, token, timings, ...on }: StreamOptions): Stream {
  const socket = connectTcp({ host: '127.0.0.1', port, noDelay: true }).on('error', close).on('connect', shakeHands);
  let session: ClientHttp2Session | undefined;
  let phase: 'live' | 'blackholed' | 'closed' = 'live';
  let stream: ClientHttp2Stream | undefined;
  let timer = setTimeout(close, timings.routeCheckMs);
  const keepaliveMs = pingGapMs(timings);
  let unread: Buffer = Buffer.alloc(0);

  function close(error?: unknown): void {
    const isRefused = (error as { code?: string } | undefined)?.code === 'ECONNREFUSED';
    if (phase === 'closed') return;
    phase = 'closed';
    clearTimeout(timer);
    session?.destroy();
    socket.destroy();
    on.onEnd(isRefused);
  }

  const call = (over: ClientHttp2Session, path: string): ClientHttp2Stream =>
    over
      .request({
        ':method': 'POST',
        ':path': path,
        'content-type': 'application/grpc',
        te: 'trailers',
        authorization: `Bearer ${token}`,
      })
      .on('error', close);

  function keepAlive(): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      // After a pause of the generator's own, the answer may be waiting to be read.
      const awaited = setTimeout(() => setImmediate(() => timer === awaited && close()), timings.keepaliveTimeoutMs);
      timer = awaited;
      if (phase === 'live' && session?.destroyed === false)
        session.ping((error) => !error && phase === 'live' && keepAlive());
    }, keepaliveMs);
  }

  function read(chunk: Buffer): void {
    unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
    while (phase === 'live' && unread.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + unread.readUInt32BE(1);
      if (unread.length < end) return;
      on.onMessage(exchange.responseDeserialize(unread.subarray(HEADER_BYTES, end)));
      unread = unread.subarray(end);
    }
  }

  function shakeHands(): void {
    // Checking the certificate would cost the aggregator nothing, and the generator a third of each handshake.
    const tls = { socket, servername: serverName, secureContext, ALPNProtocols: ['h2'], rejectUnauthorized: false };
    const opened = connect(`https://${serverName}`, { createConnection: () => connectTls(tls) });
    session = opened.on('error', close).on('close', close);
    let checkedBytes = 0;
    call(opened, checkRoute.path)
      .on('data', (chunk: Buffer) => {
        checkedBytes += chunk.length;
      })
      .on('end', () => {
        if (phase !== 'live' || opened.destroyed || opened.closed || checkedBytes < ROUTE_CHECK_BYTES) return close();
        stream = call(opened, exchange.path)
          .on('data', read)
          .on('end', () => phase === 'live' && close());
        keepAlive();
        on.onOpen();
      })
      .end(ROUTE_CHECK);
  }

  return {
    close,
    blackhole() {
      if (phase === 'live') phase = 'blackholed';
    },
    send(message) {
      if (phase === 'live' && stream?.writable)
        stream.write(frame(exchange.requestSerialize(create(pb.ExchangeRequestSchema, { message }))));
    },
  };
}

/** Like an agent, it tries the next route while the last is slow to answer. All of them lead to the same port. */
export function raceStreams(routes: number, options: StreamOptions): Stream {
  const closing = new AbortController();
  let winner: Stream | undefined;
  let wasRefused = false;

  const attempt = (_route: number, over: AbortSignal): Promise<Stream> =>
    new Promise((resolve, reject) => {
      // The other routes would be refused too, at a cost to the generator alone.
      if (wasRefused) return reject();
      const stream = openStream({
        ...options,
        onOpen() {
          over.removeEventListener('abort', stream.close);
          resolve(stream);
        },
        onEnd(isRefused) {
          wasRefused ||= isRefused;
          if (stream === winner) options.onEnd(isRefused);
          else reject();
        },
      });
      over.addEventListener('abort', stream.close);
    });

  race([...Array(routes).keys()], {
    attempt,
    staggerMs: options.timings.routeStaggerMs,
    discard: (late) => late.close(),
    signal: closing.signal,
  }).then((result) => {
    if ('failures' in result) return options.onEnd(wasRefused);
    winner = result.winner;
    options.onOpen();
  });
  return {
    send: (message) => winner?.send(message),
    blackhole: () => winner?.blackhole(),
    close: () => (winner ? winner.close() : closing.abort()),
  };
}

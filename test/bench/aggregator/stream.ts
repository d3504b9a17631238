// An agent's connection as the aggregator sees it, on bare HTTP/2: grpc-js would cost more than what is measured.
import { type ClientHttp2Stream, connect } from 'node:http2';
import { connect as connectTls, type SecureContext } from 'node:tls';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { DEFAULT_TIMINGS } from '../../../agent/timings.ts';
import { agentService, ROUTE_CHECK_BYTES } from '../../../proto/binding.ts';
import * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';

export interface StreamOptions {
  port: number;
  serverName: string;
  secureContext: SecureContext;
  token: string;
  onOpen(): void;
  onMessage(message: pb.ExchangeResponse): void;
  /** Once, whether or not it ever opened. */
  onEnd(): void;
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

export function openStream({ port, serverName, secureContext, token, ...on }: StreamOptions): Stream {
  const socket = connectTls({ host: '127.0.0.1', port, servername: serverName, secureContext, ALPNProtocols: ['h2'] });
  const session = connect(`https://${serverName}`, { createConnection: () => socket });
  let phase: 'live' | 'blackholed' | 'closed' = 'live';
  let stream: ClientHttp2Stream | undefined;
  let timer = setTimeout(close, DEFAULT_TIMINGS.routeCheckMs);
  let unread: Buffer = Buffer.alloc(0);

  function close(): void {
    if (phase === 'closed') return;
    phase = 'closed';
    clearTimeout(timer);
    session.destroy();
    socket.destroy();
    on.onEnd();
  }

  const call = (path: string): ClientHttp2Stream =>
    session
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
      timer = setTimeout(close, DEFAULT_TIMINGS.keepaliveTimeoutMs);
      if (phase === 'live' && !session.destroyed) session.ping((error) => !error && phase === 'live' && keepAlive());
    }, DEFAULT_TIMINGS.keepaliveMs);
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

  session.on('error', close).on('close', close);
  let checkedBytes = 0;
  call(checkRoute.path)
    .on('data', (chunk: Buffer) => {
      checkedBytes += chunk.length;
    })
    .on('end', () => {
      if (phase !== 'live' || session.destroyed || session.closed || checkedBytes < ROUTE_CHECK_BYTES) return close();
      stream = call(exchange.path)
        .on('data', read)
        .on('end', () => phase === 'live' && close());
      keepAlive();
      on.onOpen();
    })
    .end(ROUTE_CHECK);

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

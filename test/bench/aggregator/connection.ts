// An agent's connection as the aggregator sees it, on bare HTTP/2: grpc-js would cost more than what is measured.
import { type ClientHttp2Session, type ClientHttp2Stream, connect, constants } from 'node:http2';
import { connect as connectTcp } from 'node:net';
import { connect as connectTls, type SecureContext } from 'node:tls';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { Timings } from '../../../agent/basics/timings.ts';
import { createPinger, type Pinger } from '../../../agent/uplink/pinger.ts';
import { agentService, ROUTE_CHECK_BYTES } from '../../../proto/binding.ts';
import * as pb from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { race } from '../../../runtime/race.ts';

export interface Target {
  port: number;
  /** An address on loopback that stands for the caller's own. */
  localAddress: string;
  serverName: string;
  secureContext: SecureContext;
  token: string;
  timings: Timings;
}

export interface Stream {
  send(message: MessageInitShape<typeof pb.ExchangeRequestSchema>['message']): void;
  close(): void;
}

export interface Connection {
  openStream(token: string, onMessage: (message: pb.ExchangeResponse) => void, onEnd: () => void): Stream;
  ping(): void;
  /** From now on nothing passes, and only a ping ends it. */
  blackhole(): void;
  close(): void;
}

const HEADER_BYTES = 5;
const NOTHING = Buffer.alloc(0);
const { checkRoute, exchange } = agentService;

export function frame(body: Buffer): Buffer {
  const framed = Buffer.allocUnsafe(HEADER_BYTES + body.length);
  framed.writeUInt8(0);
  framed.writeUInt32BE(body.length, 1);
  body.copy(framed, HEADER_BYTES);
  return framed;
}

const ROUTE_CHECK = frame(
  checkRoute.requestSerialize(create(pb.CheckRouteRequestSchema, { padding: new Uint8Array(ROUTE_CHECK_BYTES) })),
);

const call = (session: ClientHttp2Session, path: string, token: string): ClientHttp2Stream =>
  session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
    authorization: `Bearer ${token}`,
  });

/** Resolves once the route has passed its check. */
export function openConnection(target: Target, over?: AbortSignal): Promise<Connection> {
  const { port, localAddress, serverName, secureContext, timings } = target;
  return new Promise((resolve, reject) => {
    const socket = connectTcp({ host: '127.0.0.1', port, localAddress, noDelay: true });
    const timer = setTimeout(close, timings.routeCheckMs);
    let session: ClientHttp2Session | undefined;
    let pinger: Pinger | undefined;
    let isLive = true;
    socket.on('error', close).on('connect', shakeHands);
    over?.addEventListener('abort', close);

    function close(error?: unknown): void {
      isLive = false;
      clearTimeout(timer);
      pinger?.stop();
      session?.destroy();
      socket.destroy();
      reject(error);
    }

    function openStream(
      on: ClientHttp2Session,
      ...[token, onMessage, onEnd]: Parameters<Connection['openStream']>
    ): Stream {
      const stream = on.destroyed || on.closed ? undefined : call(on, exchange.path, token);
      let unread: Buffer = NOTHING;
      function read(chunk: Buffer): void {
        unread = unread.length > 0 ? Buffer.concat([unread, chunk]) : chunk;
        while (isLive && unread.length >= HEADER_BYTES) {
          const end = HEADER_BYTES + unread.readUInt32BE(1);
          if (unread.length < end) return;
          onMessage(exchange.responseDeserialize(unread.subarray(HEADER_BYTES, end)));
          unread = end < unread.length ? unread.subarray(end) : NOTHING;
        }
      }
      const cancel = (): void => void (isLive && stream?.close(constants.NGHTTP2_CANCEL));
      if (!stream) setImmediate(onEnd);
      stream
        ?.on('data', read)
        .on('end', cancel)
        .on('close', onEnd)
        .on('error', () => undefined);
      return {
        close: cancel,
        send(message) {
          if (isLive && stream?.writable)
            stream.write(frame(exchange.requestSerialize(create(pb.ExchangeRequestSchema, { message }))));
        },
      };
    }

    function shakeHands(): void {
      // Checking the certificate would cost the aggregator nothing, and the generator a third of each handshake.
      const tls = { socket, servername: serverName, secureContext, ALPNProtocols: ['h2'], rejectUnauthorized: false };
      const opened = connect(`https://${serverName}`, { createConnection: () => connectTls(tls) });
      session = opened.on('error', close).on('close', close);
      let checkedBytes = 0;
      call(opened, checkRoute.path, target.token)
        .on('error', close)
        .on('data', (chunk: Buffer) => {
          checkedBytes += chunk.length;
        })
        .on('end', () => {
          if (!isLive || checkedBytes < ROUTE_CHECK_BYTES) return close();
          clearTimeout(timer);
          over?.removeEventListener('abort', close);
          const sendPing = (onAnswer: () => void): unknown =>
            isLive && !opened.destroyed && opened.ping((error) => !error && isLive && onAnswer());
          pinger = createPinger(timings, sendPing, close);
          resolve({
            close,
            ping: pinger.ping,
            openStream: (...all) => openStream(opened, ...all),
            blackhole() {
              isLive = false;
            },
          });
        })
        .end(ROUTE_CHECK);
    }
  });
}

/** Like an agent, it tries the next route while the last is slow to answer. All of them lead to the same port. */
export async function raceRoutes(routes: number, target: Target): Promise<Connection | undefined> {
  let wasRefused = false;
  const result = await race([...Array(routes).keys()], {
    async attempt(_route, over) {
      // The other routes would be refused too, at a cost to the generator alone.
      if (wasRefused) throw new Error('refused');
      return openConnection(target, over).catch((error) => {
        wasRefused ||= error?.code === 'ECONNREFUSED';
        throw error;
      });
    },
    staggerMs: target.timings.routeStaggerMs,
    discard: (late) => late.close(),
  });
  return 'winner' in result ? result.winner : undefined;
}

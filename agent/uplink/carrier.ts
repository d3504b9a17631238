// A host agent's side of a shared connection: it passes its node's pod agent's stream on, unread.
import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { Socket } from 'node:net';
import type { Server as TlsServer } from 'node:tls';
import { create } from '@bufbuild/protobuf';
import * as grpc from '@grpc/grpc-js';
import {
  agentService,
  CARRIER_KEY_BYTES,
  MAX_MESSAGE_BYTES,
  type Unread,
  unreadExchange,
} from '../../proto/binding.ts';
import {
  type CheckRouteRequest,
  type CheckRouteResponse,
  CheckRouteResponseSchema,
  ExchangeResponseSchema,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createHopServer } from '../basics/hop.ts';
import type { Timings } from '../basics/timings.ts';
import type { Connection } from './connection.ts';

/** What a check of the route ends with while the carrier has no connection. */
export const CARRIER_SAYS = {
  askAgain: { code: grpc.status.ABORTED, details: 'the host agent is still looking for the aggregator' },
  goAlone: { code: grpc.status.FAILED_PRECONDITION, details: 'the host agent cannot reach the aggregator' },
};

/** One pod agent calls, and two during a rollout. The oldest makes room, so that idle callers cannot keep it out. */
const MAX_HANDSHAKES = 4;

export interface Carrier {
  key: Uint8Array;
  /** Takes a connection whose preface has been read. */
  serve(socket: Socket): void;
  routeUp(connection: Connection): void;
  routeDown(connection: Connection): void;
  foundNoRoute(): void;
  /** Waits a moment for the carried stream to end. When a node shuts down, its goodbye is on the way. */
  letFinish(): Promise<void>;
}

/** HTTP/2 reads the socket in native code, so the socket's own timeout would see no traffic and close a busy one. */
function closeWhenSilent(socket: Socket, silentMs: number): void {
  let { bytesRead } = socket;
  const timer = setInterval(() => {
    if (socket.bytesRead === bytesRead) socket.destroy();
    bytesRead = socket.bytesRead;
  }, silentMs);
  socket.on('close', () => clearInterval(timer));
}

export function createCarrier(timings: Pick<Timings, 'relayWaitMs' | 'relayIdleMs' | 'goodbyeMs'>): Carrier {
  const key = randomBytes(CARRIER_KEY_BYTES);
  const events = new EventEmitter();
  const shaking = new Set<Socket>();
  let live: Connection | undefined;
  // The pod agent tries its own routes once for each failure here, so the two keep one pace after a restart.
  let hasUntoldFailure = false;
  const carried = new Set<grpc.ServerDuplexStream<Unread, Unread>>();
  let hops: TlsServer | undefined;

  const waitFor = (event: 'outcome' | 'idle', waitMs: number): Promise<unknown> =>
    once(events, event, { signal: AbortSignal.timeout(Math.ceil(waitMs)) }).catch(() => undefined);

  const checkRoute: grpc.handleUnaryCall<CheckRouteRequest, CheckRouteResponse> = async (call, reply) => {
    if (!live && !hasUntoldFailure) await waitFor('outcome', timings.relayWaitMs);
    if (live)
      return reply(null, create(CheckRouteResponseSchema, { padding: call.request.padding, route: live.route }));
    reply(hasUntoldFailure ? CARRIER_SAYS.goAlone : CARRIER_SAYS.askAgain);
    hasUntoldFailure = false;
  };

  function exchange(call: grpc.ServerDuplexStream<Unread, Unread>): void {
    // In grpc-js, an error event is how a handler ends its stream with a status.
    if (!live) return void call.emit('error', CARRIER_SAYS.goAlone);
    const onward = live.passOn(String(call.metadata.get('authorization')[0] ?? ''));
    carried.add(call);
    call.on('cancelled', () => onward.cancel());
    // Every error also comes as a status.
    onward.on('error', () => {});
    onward.on('status', ({ code, details }: grpc.StatusObject) => {
      onward.unpipe(call);
      if (code === grpc.status.OK) call.end();
      else call.emit('error', { code, details });
      carried.delete(call);
      if (carried.size === 0) events.emit('idle');
    });
    call.pipe(onward).pipe(call, { end: false });
  }

  /** Only on first use, since the agents of most clusters never need it. */
  function startHops(): TlsServer {
    const server = new grpc.Server({ 'grpc.max_receive_message_length': MAX_MESSAGE_BYTES, 'grpc.enable_channelz': 0 });
    server.addService({ ...agentService, exchange: unreadExchange }, { checkRoute, exchange });
    const injector = server.createConnectionInjector(grpc.ServerCredentials.createInsecure());
    return createHopServer(key, timings.relayWaitMs).on('secureConnection', (secured) => {
      for (const socket of shaking) if (socket.remotePort === secured.remotePort) shaking.delete(socket);
      // The pod agent's pings cross a live hop every few seconds.
      closeWhenSilent(secured, timings.relayIdleMs);
      injector.injectConnection(secured);
    });
  }

  return {
    key,
    serve(socket) {
      const [oldest] = shaking.size >= MAX_HANDSHAKES ? shaking : [];
      if (oldest && shaking.delete(oldest)) oldest.destroy();
      shaking.add(socket.on('close', () => shaking.delete(socket)));
      hops ??= startHops();
      hops.emit('connection', socket);
    },
    routeUp(connection) {
      live = connection;
      hasUntoldFailure = false;
      events.emit('outcome');
      // These are still on the old connection. A new offer has the pod agent board again before that one closes.
      const offer = create(ExchangeResponseSchema, { message: { case: 'carrier', value: { key } } });
      for (const call of carried) call.write(agentService.exchange.responseSerialize(offer));
    },
    routeDown(connection) {
      if (live === connection) live = undefined;
    },
    foundNoRoute() {
      hasUntoldFailure = true;
      events.emit('outcome');
    },
    async letFinish() {
      if (carried.size > 0) await waitFor('idle', timings.goodbyeMs / 2);
    },
  };
}

import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { create } from '@bufbuild/protobuf';
import * as grpc from '@grpc/grpc-js';
import type { Logger } from 'pino';
import { agentId } from '../../core/cluster/origin.ts';
import { agentService, MAX_MESSAGE_BYTES } from '../../proto/binding.ts';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { AgentIdentity, Cluster } from '../contracts/cluster.ts';
import type { Fleet, Link } from './fleet.ts';
import { createFloodGuard } from './flood-guard.ts';
import { createHandshakeGate } from './handshake-gate.ts';
import { createPairing, SHARE_FROM_NODES } from './pairing.ts';
import { RenewableCredentials } from './renewable-credentials.ts';

export interface FleetServerOptions {
  cluster: Pick<Cluster, 'admit' | 'credentials' | 'inventory'>;
  fleet: Fleet;
  log: Logger;
  address: string;
  port: number;
  /** From so many nodes up, a node's two agents are asked to share one connection. */
  shareFromNodes?: number;
}

export interface FleetServer {
  port: number;
  /** Follows the cluster's size, and serves a renewed certificate to new connections. */
  refresh(): void;
  stop(): void;
}

type Stream = grpc.ServerDuplexStream<Buffer, pb.ExchangeResponse>;

// grpc-js queues without bound. An agent this far behind starts again with a fresh plan.
const MAX_UNSENT_MESSAGES = 256;
// A connection that opens no stream, or whose agent is gone, must not be kept for ever.
const IDLE_CONNECTION_MS = 30_000;
// A half-open connection never counts as idle, since its agent cannot end the stream. Only a ping shows it.
const PING_MS = 20_000;
// Node accepts one connection in each turn of its loop. Behind a longer queue, a busy aggregator would
// shake hands only with agents that have already given up, and the fleet would never come back.
const ACCEPT_BACKLOG = 64;
const REFUSAL_LOG_GAP_MS = 10_000;

const exhausted = (details: string): Partial<grpc.StatusObject> => ({ code: grpc.status.RESOURCE_EXHAUSTED, details });

export async function startFleetServer({
  cluster,
  fleet,
  log,
  address,
  port,
  shareFromNodes = SHARE_FROM_NODES,
}: FleetServerOptions): Promise<FleetServer> {
  const now = (): number => Math.round(performance.now());
  const guard = createFloodGuard(log, now);
  const gate = createHandshakeGate({ inventory: cluster.inventory, log, now });
  const pairing = createPairing();
  let refusalLoggedAt = 0;

  async function admit(metadata: grpc.Metadata, peer: string): Promise<AgentIdentity | Partial<grpc.StatusObject>> {
    const token = /^Bearer (\S+)$/.exec(String(metadata.get('authorization')[0] ?? ''))?.[1];
    // grpc-js writes ADDRESS:PORT, with no brackets around an IPv6 address.
    const source = peer.replace(/:\d+$/, '');
    const admission = token ? await cluster.admit(token, source) : { refusal: 'no bearer token', retry: false };
    if ('identity' in admission) return admission.identity;
    gate.refused(peer);
    if (!admission.retry && Date.now() - refusalLoggedAt > REFUSAL_LOG_GAP_MS) {
      refusalLoggedAt = Date.now();
      log.warn({ peer, reason: admission.refusal }, 'refused an agent');
    }
    return {
      code: admission.retry ? grpc.status.UNAVAILABLE : grpc.status.UNAUTHENTICATED,
      details: admission.refusal,
    };
  }

  const checkRoute: grpc.handleUnaryCall<pb.CheckRouteRequest, pb.CheckRouteResponse> = async (call, reply) => {
    const admitted = await admit(call.metadata, call.getPeer());
    if (!('node' in admitted)) return reply(admitted);
    const { padding } = call.request;
    const refusal = guard.onMessage(agentId(admitted), padding.length);
    if (refusal) reply(exhausted(refusal));
    else reply(null, create(pb.CheckRouteResponseSchema, { padding }));
  };

  async function exchange(stream: Stream): Promise<void> {
    let open = true;
    // In grpc-js, an error event is how a handler ends its stream with a status.
    const end = (status: Partial<grpc.StatusObject>): void => {
      if (!open) return;
      open = false;
      stream.emit('error', status);
    };
    const close = (details: string): void => end({ code: grpc.status.UNAVAILABLE, details });
    const peer = stream.getPeer();
    const admitted = await admit(stream.metadata, peer);
    // The call outlives its use of the token, and ten thousand tokens take room.
    stream.metadata.remove('authorization');
    if (!('node' in admitted)) return end(admitted);
    if (stream.cancelled) return;
    const agent = agentId(admitted);
    const tooOften = guard.onStream(agent);
    if (tooOften) return end(exhausted(tooOften));
    gate.admitted(peer);

    const link: Link = {
      close,
      write(message) {
        if (stream.writableLength >= MAX_UNSENT_MESSAGES) close('the agent does not read what it is sent');
        else if (open) stream.write(message);
      },
    };
    const handler = fleet.accept(admitted, link);
    const helloTimer = setTimeout(close, IDLE_CONNECTION_MS, 'no Hello came').unref();
    stream.once('data', () => clearTimeout(helloTimer));
    stream.on('data', (bytes: Buffer) => {
      if (!open) return;
      const refusal = guard.onMessage(agent, bytes.length);
      if (refusal) return end(exhausted(refusal));
      try {
        const request = agentService.exchange.requestDeserialize(bytes);
        handler.receive(request);
        if (request.message.case === 'hello') pairing.join(admitted, request.message.value, link);
      } catch (error) {
        log.warn({ agent, err: error }, "could not read an agent's message");
        end({ code: grpc.status.INVALID_ARGUMENT, details: 'the message could not be read' });
      }
    });
    const closed = (): void => {
      handler.closed();
      pairing.leave(admitted, link);
    };
    for (const event of ['end', 'cancelled', 'error']) stream.on(event, closed);
  }

  const server = new grpc.Server({
    'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
    'grpc.max_concurrent_streams': 4,
    'grpc.max_connection_idle_ms': IDLE_CONNECTION_MS,
    'grpc.keepalive_time_ms': PING_MS,
    'grpc.keepalive_timeout_ms': PING_MS,
    'grpc.enable_channelz': 0,
  });
  // A stream's messages are decoded only once the guard has let them pass.
  const undecoded = { ...agentService.exchange, requestDeserialize: (bytes: Buffer): Buffer => bytes };
  server.addService({ ...agentService, exchange: undecoded }, { checkRoute, exchange });
  const tls = new RenewableCredentials();
  function refresh(): void {
    tls.use(cluster.credentials());
    pairing.setWanted(cluster.inventory().nodes.length >= shareFromNodes);
  }
  refresh();
  const injector = server.createConnectionInjector(tls);
  const listener = createServer({ noDelay: true }, (socket) => gate.accept(socket, injector.injectConnection));
  await once(listener.listen({ host: address, port, backlog: ACCEPT_BACKLOG }), 'listening');
  listener.on('error', (error) => log.warn({ err: error }, 'could not accept a connection'));
  return {
    port: (listener.address() as AddressInfo).port,
    refresh,
    stop() {
      listener.close();
      gate.close();
      server.forceShutdown();
    },
  };
}

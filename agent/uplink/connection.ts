import { randomBytes } from 'node:crypto';
import type { ClientHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { create } from '@bufbuild/protobuf';
import { ChannelCredentials, Client, type ClientDuplexStream, Metadata } from '@grpc/grpc-js';
import {
  agentService,
  MAX_MESSAGE_BYTES,
  ROUTE_CHECK_BYTES,
  type Unread,
  unreadExchange,
} from '../../proto/binding.ts';
import {
  CheckRouteRequestSchema,
  type Directory,
  type ExchangeRequest,
  type ExchangeResponse,
  type Route,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Dialer, formatEndpoint } from '../basics/dialer.ts';
import { secureHop } from '../basics/hop.ts';
import type { Timings } from '../basics/timings.ts';
import { createPinger } from './pinger.ts';
import type { Candidate } from './routes.ts';

export type ExchangeStream = ClientDuplexStream<ExchangeRequest, ExchangeResponse>;

/** One TLS connection to the aggregator that has passed a full-size exchange. */
export interface Connection extends Candidate {
  /** It leads to a carrier, and `route` is that of the carrier's own connection. */
  carried: boolean;
  openExchange(): ExchangeStream;
  /** Opens a stream for another agent, in that one's name. */
  passOn(authorization: string): ClientDuplexStream<Unread, Unread>;
  /** Leaves in one packet with what is written in the same turn. If no answer comes, the connection is dropped. */
  ping(): void;
  /** Streams that were passed on get the time of one route check to end first, so that their agent can move. */
  close(): void;
}

export interface ConnectOptions {
  directory: Directory;
  token: string;
  dialer: Dialer;
  timings: Timings;
  /** Set where the candidate is a carrier. */
  carrierKey?: Uint8Array;
}

/**
 * Credentials that are good for one socket, and a way to destroy it. Left alone, grpc-js would reconnect on
 * an unchecked path, and would keep a socket whose TLS handshake hangs for ever, even once its channel is
 * closed. A path that drops large packets causes just that hang, on every attempt.
 *
 * grpc-js has no public way to supply or reach a channel's socket, so this wraps a private method. That is why
 * package.json pins its version. connection.test.ts fails if an upgrade leaves the wrapper without effect.
 */
function singleUseCredentials({ directory, carrierKey }: ConnectOptions): {
  credentials: ChannelCredentials;
  destroySocket(): void;
} {
  const credentials = ChannelCredentials.createSsl(Buffer.from(directory.caPem));
  const createConnector = credentials._createSecureConnector.bind(credentials);
  let used: Socket | undefined;
  let spent = false;
  credentials._createSecureConnector = (...parameters) => {
    const connector = createConnector(...parameters);
    const secure = connector.connect.bind(connector);
    connector.connect = (socket) => {
      if (spent) {
        socket.destroy();
        return Promise.reject(new Error('the checked connection is gone'));
      }
      spent = true;
      used = socket;
      return carrierKey ? secureHop(socket, carrierKey).then((hop) => ({ socket: hop, secure: true })) : secure(socket);
    };
    return connector;
  };
  return {
    credentials,
    destroySocket() {
      spent = true;
      used?.destroy();
    },
  };
}

interface ChannelInternals {
  internalChannel: {
    subchannelPool: { pool: Record<string, { subchannel: { transport: { session: ClientHttp2Session } | null } }[]> };
  };
}

/** grpc-js pings only on a timer of its own, which would wake both ends once more. This too reaches into its private parts. */
function sessionOf(client: Client): ClientHttp2Session | undefined {
  const { pool } = (client.getChannel() as unknown as ChannelInternals).internalChannel.subchannelPool;
  return Object.values(pool)[0]?.[0]?.subchannel.transport?.session;
}

function metadataWith(authorization: string): Metadata {
  const metadata = new Metadata();
  metadata.set('authorization', authorization);
  return metadata;
}

/** Rejects, leaving nothing open, if the route fails its check or the signal comes first. */
export async function connect(candidate: Candidate, options: ConnectOptions, signal: AbortSignal): Promise<Connection> {
  const { directory, token, dialer, timings } = options;
  const endpoint = dialer.grpcEndpoint(candidate.endpoint);
  if (!endpoint) {
    await sleep(timings.routeCheckMs, undefined, { signal });
    throw new Error('no answer');
  }

  const metadata = metadataWith(`Bearer ${token}`);
  const { credentials, destroySocket } = singleUseCredentials(options);
  // These two schemes take literals only, and never ask DNS.
  const target = `${endpoint.address.includes(':') ? 'ipv6' : 'ipv4'}:${formatEndpoint(endpoint)}`;
  const client = new Client(target, credentials, {
    'grpc.ssl_target_name_override': directory.serverName,
    'grpc.default_authority': directory.serverName,
    'grpc.enable_http_proxy': 0,
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_retries': 0,
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
    'grpc.max_send_message_length': MAX_MESSAGE_BYTES,
  });
  const close = (): void => {
    client.close();
    destroySocket();
  };

  const { checkRoute, exchange } = agentService;
  let cancel = (): void => {};
  let carriersRoute: Route;
  try {
    carriersRoute = await new Promise<Route>((resolve, reject) => {
      const call = client.makeUnaryRequest(
        checkRoute.path,
        checkRoute.requestSerialize,
        checkRoute.responseDeserialize,
        create(CheckRouteRequestSchema, { padding: randomBytes(ROUTE_CHECK_BYTES) }),
        metadata,
        { deadline: Date.now() + timings.routeCheckMs },
        (error, response) => {
          if (error) reject(error);
          else if (response?.padding.length !== ROUTE_CHECK_BYTES) reject(new Error('the reply was not full-size'));
          else resolve(response.route);
        },
      );
      cancel = () => call.cancel();
      signal.addEventListener('abort', cancel);
    });
  } catch (error) {
    close();
    throw error;
  } finally {
    signal.removeEventListener('abort', cancel);
  }
  const carried = options.carrierKey !== undefined;
  const session = sessionOf(client);
  const sendPing = (onAnswer: () => void): void => {
    if (session && !session.destroyed) session.ping((error) => error || onAnswer());
  };
  const pinger = createPinger(timings, sendPing, destroySocket);
  let passedOn = 0;
  let lingering: NodeJS.Timeout | undefined;
  function closeNow(): void {
    clearTimeout(lingering);
    pinger.stop();
    close();
  }
  return {
    ...candidate,
    ...(carried && { route: carriersRoute }),
    carried,
    passOn(authorization) {
      const { requestSerialize, responseDeserialize } = unreadExchange;
      passedOn++;
      return client
        .makeBidiStreamRequest(exchange.path, requestSerialize, responseDeserialize, metadataWith(authorization))
        .on('status', () => --passedOn === 0 && lingering && closeNow());
    },
    openExchange: () =>
      client.makeBidiStreamRequest(exchange.path, exchange.requestSerialize, exchange.responseDeserialize, metadata),
    ping: pinger.ping,
    close() {
      if (passedOn === 0) closeNow();
      else lingering ??= setTimeout(closeNow, timings.routeCheckMs);
    },
  };
}

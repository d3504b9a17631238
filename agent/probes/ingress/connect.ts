import type { Socket } from 'node:net';
import type { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Endpoint } from '../../basics/dialer.ts';
import { probeConnect } from '../connect.ts';
import { type Failure, failureOf, localError } from '../outcome.ts';
import { type HostContext, pause, step } from './context.ts';

export const HTTP_PORT = 80;
export const HTTPS_PORT = 443;
/** Of the step timeout: how long port 80 has to itself. */
const HEAD_START_SHARE = 1 / 4;

export type Connection = { socket: Socket } | { failure: Failure; port443?: Reason };

/** The caller has to destroy the socket. */
export function open(
  { dialer }: Pick<HostContext, 'dialer'>,
  target: Endpoint,
  expiry: Promise<Failure>,
): Promise<Connection> {
  try {
    const socket = dialer.connectTcp(target);
    return new Promise<Connection>((resolve) => {
      socket.on('error', (error) => resolve({ failure: failureOf(error) }));
      socket.on('connect', () => resolve({ socket }));
      expiry.then((failure) => resolve({ failure }));
    }).then((connection) => {
      if ('failure' in connection) socket.destroy();
      return connection;
    });
  } catch (error) {
    return Promise.resolve({ failure: failureOf(error) });
  }
}

/** Connects in one step timeout, once the rate limit allows. The caller has to destroy the socket. */
export async function connect(context: HostContext, target: Endpoint, alsoTry443: boolean): Promise<Connection> {
  const waitMs = context.rateLimit(target.address);
  if (waitMs === undefined) return { failure: localError(`too many requests are waiting for ${target.address}`) };
  if (waitMs > 0) await pause(waitMs, context.expiry);
  if (context.ended) return { failure: context.ended };

  return step(context, async (expiry) => {
    const pending = open(context, target, expiry);
    if (!alsoTry443) return pending;
    const try443 = async (): Promise<Reason> => {
      const other = { target: { ...target, port: HTTPS_PORT }, dialer: context.dialer, expiry };
      return (context.ended ?? (await probeConnect({ $typeName: 'whydns.v1.ConnectProbe' }, other))).reason;
    };
    const early443 = (await pause(context.stepTimeoutMs * HEAD_START_SHARE, pending)) ? try443() : undefined;
    const connection = await pending;
    return 'socket' in connection ? connection : { ...connection, port443: await (early443 ?? try443()) };
  });
}

import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Framing, readFrame } from '../read-frame.ts';
import { type Failure, failureOf, type ProbeContext } from './outcome.ts';

/** Sends one datagram from a fresh socket, and waits for the first that `isReply` takes. */
export async function exchangeUdp(
  { dialer, target, expiry }: ProbeContext,
  request: Buffer,
  isReply: (datagram: Buffer) => boolean,
): Promise<Buffer | Failure> {
  try {
    const socket = dialer.connectUdp(target);
    return await new Promise<Buffer | Failure>((resolve) => {
      const fail = (error: Error | null): void => {
        if (error) resolve(failureOf(error));
      };
      socket.on('error', fail);
      // Without a callback, Node drops a firewall's refusal to send.
      socket.on('connect', () => socket.send(request, fail));
      socket.on('message', (datagram) => {
        if (isReply(datagram)) resolve(datagram);
      });
      expiry.then(resolve);
    }).finally(() => socket.close());
  } catch (error) {
    return failureOf(error);
  }
}

/** Sends one request on a fresh connection, and waits for one frame. */
export async function exchangeTcp(
  { dialer, target, expiry }: ProbeContext,
  request: Buffer,
  framing: Framing,
): Promise<Buffer | Failure> {
  try {
    const socket = dialer.connectTcp(target);
    return await new Promise<Buffer | Failure>((resolve) => {
      socket.on('error', (error) => resolve(failureOf(error)));
      socket.on('connect', () => socket.write(request));
      socket.on('end', () => resolve({ reason: Reason.CLOSED, detail: 'closed before a whole reply' }));
      readFrame(socket, framing, resolve);
      expiry.then(resolve);
    }).finally(() => socket.destroy());
  } catch (error) {
    return failureOf(error);
  }
}

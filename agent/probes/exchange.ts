import type { RemoteInfo, Socket } from 'node:dgram';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type Framing, readFrame } from '../basics/read-frame.ts';
import { type Failure, failureOf, localError, type ProbeContext } from './outcome.ts';

export type OnSent = (error: Error | null) => void;

/** Waits on a socket until `take` makes something of a datagram, and leaves the socket as it found it. */
export function awaitDatagram<Taken>(
  socket: Socket,
  expiry: Promise<Failure>,
  send: (onSent: OnSent) => void,
  take: (datagram: Buffer, source: RemoteInfo) => Taken | undefined,
): Promise<Taken | Failure> {
  return new Promise((resolve) => {
    function finish(result: Taken | Failure): void {
      socket.off('error', fail).off('message', receive).off('close', closed);
      resolve(result);
    }
    // Without a callback, Node drops a firewall's refusal to send.
    const fail: OnSent = (error) => void (error && finish(failureOf(error)));
    const closed = (): void => finish(localError('the socket was replaced while it waited'));
    function receive(datagram: Buffer, source: RemoteInfo): void {
      const taken = take(datagram, source);
      if (taken !== undefined) finish(taken);
    }
    socket.on('error', fail).on('message', receive).on('close', closed);
    expiry.then(finish);
    send(fail);
  });
}

/** Sends datagrams from one fresh, connected socket, and waits until `take` makes something of the replies. */
export function exchangeUdp<Taken>(
  { dialer, target, expiry, wire }: ProbeContext,
  requests: Buffer[],
  take: (datagram: Buffer, socket: Socket) => Taken | undefined,
): Promise<Taken | Failure> {
  // Nearly every run comes this way, and its socket need not be left as it was found.
  return new Promise<Taken | Failure>((resolve) => {
    const socket = dialer.connectUdp(target);
    let open = true;
    function finish(result: Taken | Failure): void {
      if (!open) return;
      open = false;
      socket.close();
      resolve(result);
    }
    const fail: OnSent = (error) => void (error && finish(failureOf(error)));
    socket.on('error', fail);
    socket.on('connect', () => {
      if (wire) wire.firstSentAtMs ??= performance.now();
      for (const request of requests) socket.send(request, fail);
    });
    socket.on('message', (datagram) => {
      if (wire) wire.lastHeardAtMs = performance.now();
      const taken = take(datagram, socket);
      if (taken !== undefined) finish(taken);
    });
    expiry.then(finish);
  }).catch(failureOf);
}

/** Sends one request on a fresh connection, and waits for one frame. */
export async function exchangeTcp(
  { dialer, target, expiry, wire }: ProbeContext,
  request: Buffer,
  framing: Framing,
): Promise<Buffer | Failure> {
  if (wire) wire.lastHeardAtMs = undefined;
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

// The ways in which applications send a query over UDP. Each meets the kernel's NAT differently.
import { type DnsAnswer, Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { startDeadline } from './deadline.ts';
import { encodeQuery, type Query } from './dns-query.ts';
import { readReply } from './dns-reply.ts';
import { awaitDatagram, exchangeUdp, type OnSent } from './exchange.ts';
import { isSpent } from './lasting-sockets.ts';
import {
  type Failure,
  failureOf,
  localError,
  type Outcome,
  type ProbeContext,
  saysNothing,
  unsupported,
} from './outcome.ts';

/** For the fresh socket that decides whether a long-lived one is kept. */
const CONTROL_TIMEOUT_MS = 2000;

function replyTo(query: Query): (datagram: Buffer) => DnsAnswer | Failure | undefined {
  return (datagram) =>
    datagram.length >= 2 && datagram.readUInt16BE(0) === query.id ? readReply(datagram, query, 'udp') : undefined;
}

function outcomeOf(result: DnsAnswer | Failure): Outcome {
  return 'reason' in result ? result : { reason: Reason.ANSWERED, dns: result };
}

export async function askFresh(query: Query, context: ProbeContext): Promise<Outcome> {
  return outcomeOf(await exchangeUdp(context, [encodeQuery(query)], replyTo(query)));
}

export async function askPaired(query: Query, context: ProbeContext): Promise<Outcome> {
  const twin: Query = { ...query, id: query.id ^ 1, type: query.type === 'A' ? 'AAAA' : 'A' };
  let own: DnsAnswer | Failure | undefined;
  let other: DnsAnswer | Failure | undefined;
  const result = await exchangeUdp(context, [query, twin].map(encodeQuery), (datagram) => {
    own ??= replyTo(query)(datagram);
    other ??= replyTo(twin)(datagram);
    return other && own;
  });
  if (!('reason' in result) || !own === !other) return outcomeOf(result);
  return { ...result, detail: `${result.detail}, for ${own ? twin.type : query.type} alone` };
}

export async function askUnconnected(query: Query, { dialer, target, expiry }: ProbeContext): Promise<Outcome> {
  try {
    const { socket, to } = dialer.openUdp(target);
    socket.on('error', () => {});
    const send = (onSent: OnSent): unknown => to && socket.send(encodeQuery(query), to.port, to.address, onSent);
    return await awaitDatagram(socket, expiry, send, (datagram, { address }): Outcome | undefined => {
      const reply = replyTo(query)(datagram);
      return reply && { ...outcomeOf(reply), replySource: address === to?.address ? undefined : address };
    }).finally(() => socket.close());
  } catch (error) {
    return failureOf(error);
  }
}

async function freshSocketFails(query: Query, context: ProbeContext): Promise<boolean> {
  const { expiry, clear } = startDeadline(CONTROL_TIMEOUT_MS);
  const outcome = await askFresh(query, { ...context, expiry }).finally(clear);
  return outcome.reason !== Reason.ANSWERED && !saysNothing(outcome);
}

export async function askLongLived(query: Query, context: ProbeContext, slot: number): Promise<Outcome> {
  if (!context.self) return unsupported('long-lived sockets');
  try {
    const lasting = context.self.lastingSockets.to(context.target, slot);
    const { socket } = lasting;
    const send = (onSent: OnSent): void => {
      const write = (): void => socket.send(encodeQuery(query), onSent);
      if (lasting.connected) write();
      else socket.once('connect', write);
    };
    const outcome = outcomeOf(await awaitDatagram(socket, context.expiry, send, replyTo(query)));
    if (isSpent(outcome.reason)) {
      lasting.discard();
      return localError(outcome.detail ?? '');
    }
    if (outcome.reason === Reason.ANSWERED) lasting.hasWorked = true;
    else if (!lasting.hasWorked) lasting.discard();
    // Our own queries would keep alive a flow that went bad in a wider fault, long after that has healed.
    else if (!saysNothing(outcome)) void freshSocketFails(query, context).then((fails) => fails && lasting.discard());
    return outcome;
  } catch (error) {
    return failureOf(error);
  }
}

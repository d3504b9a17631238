import type { Socket } from 'node:dgram';
import { type EchoProbe, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import {
  BODY_BYTES,
  decodeEcho,
  ECHO_FRAMING,
  encodeEcho,
  HEADER_BYTES,
  NONCE_BYTES,
  otherSource,
} from '../basics/echo-format.ts';
import { randomHex } from '../basics/random-hex.ts';
import { exchangeTcp, exchangeUdp } from './exchange.ts';
import { malformed, type Outcome, type ProbeContext, type Prober, unsupported } from './outcome.ts';
import { ipAndUdpBytes } from './route-mtus.ts';
import { findLimit } from './size-limit.ts';

const MAX_PACKET_BYTES = 65_535;

async function echo(transport: Transport, packetBytes: number, context: ProbeContext): Promise<Outcome> {
  const nonce = Buffer.from(randomHex(NONCE_BYTES / 2) + randomHex(NONCE_BYTES / 2), 'hex');
  const paddingBytes = Math.max(BODY_BYTES, packetBytes - ipAndUdpBytes(context.target.address) - HEADER_BYTES);
  const request = encodeEcho({ kind: 'request', nonce, paddingBytes, identity: context.self?.identity });
  let seenAs: string | undefined;
  // Another nonce is a late reply to the port's previous owner. What is no echo at all is reported.
  function take(datagram: Buffer, socket: Socket): Buffer | undefined {
    if (decodeEcho(datagram)?.nonce.equals(nonce) === false) return undefined;
    seenAs = otherSource(datagram, socket.address().address);
    return datagram;
  }
  const received =
    transport === Transport.UDP
      ? await exchangeUdp(context, [request], take)
      : await exchangeTcp(context, request, ECHO_FRAMING);
  if ('reason' in received) return received;
  const reply = decodeEcho(received);
  return reply?.kind === 'reply' && reply.nonce.equals(nonce)
    ? { reason: Reason.ANSWERED, responder: reply.identity, seenAs }
    : malformed('the reply is not from a whydns agent');
}

export const probeEcho: Prober<EchoProbe> = async (spec, context) => {
  const { transport } = spec;
  if (transport !== Transport.UDP && transport !== Transport.TCP) return unsupported(`transport ${transport}`);
  // Some network plugins drop fragments, which would look like a limit on size.
  const measuring = spec.packetBytes > 0 && context.self?.routeMtus.measure(context.target);
  const routeMtu = measuring && (await Promise.race([measuring, context.expiry.then(() => undefined)]));
  const packetBytes = Math.min(spec.packetBytes, routeMtu || MAX_PACKET_BYTES);
  if (!spec.findLimit) return echo(transport, packetBytes, context);
  return findLimit(packetBytes, context.expiry, (bytes, expiry) => echo(Transport.UDP, bytes, { ...context, expiry }));
};

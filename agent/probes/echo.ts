import { randomBytes } from 'node:crypto';
import { type EchoProbe, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { decodeEcho, ECHO_FRAMING, encodeEcho, NONCE_BYTES } from '../echo-format.ts';
import { exchangeTcp, exchangeUdp } from './exchange.ts';
import { malformed, type Prober, unsupported } from './outcome.ts';

export const probeEcho: Prober<EchoProbe> = async ({ transport }, context) => {
  if (transport !== Transport.UDP && transport !== Transport.TCP) return unsupported(`transport ${transport}`);
  const nonce = randomBytes(NONCE_BYTES);
  const request = encodeEcho({ kind: 'request', nonce, paddingBytes: 0 });
  // Another nonce is a late reply to the port's previous owner. What is no echo at all is reported.
  const isReply = (datagram: Buffer): boolean => decodeEcho(datagram)?.nonce.equals(nonce) ?? true;
  const received =
    transport === Transport.UDP
      ? await exchangeUdp(context, request, isReply)
      : await exchangeTcp(context, request, ECHO_FRAMING);
  if ('reason' in received) return received;
  const echo = decodeEcho(received);
  return echo?.kind === 'reply' && echo.nonce.equals(nonce)
    ? { reason: Reason.ANSWERED }
    : malformed('the reply is not from a whydns agent');
};

import { randomInt } from 'node:crypto';
import { type ReachProbe, Reason, Transport } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { withinMs } from '../deadline.ts';
import { encodeQuery, isSendableName } from '../dns-query.ts';
import { exchangeUdp } from '../exchange.ts';
import { open } from '../ingress/connect.ts';
import { classify } from '../ingress/guard.ts';
import { MAX_URL_LENGTH } from '../ingress/request.ts';
import { loadUndici } from '../ingress/response.ts';
import { failureOf, localError, type Outcome, type ProbeContext, type Prober, unsupported } from '../outcome.ts';
import { visit } from './visit.ts';

const DNS_PORT = 53;
const DEFAULT_TIMEOUT_MS = 2000;

function sendDatagram({ dnsName }: ReachProbe, context: ProbeContext): Promise<Outcome> {
  // An empty datagram means nothing to any program, and a closed port still refuses it.
  const datagram =
    dnsName || context.target.port === DNS_PORT
      ? encodeQuery({ id: randomInt(0x10000), name: dnsName, type: dnsName ? 'A' : 'NS', recursionDesired: false })
      : Buffer.alloc(0);
  return exchangeUdp(context, [datagram], () => ({ reason: Reason.ANSWERED }));
}

async function connectAndVisit(spec: ReachProbe, context: ProbeContext, connectTimeoutMs: number): Promise<Outcome> {
  const { target, wire } = context;
  // Loading blocks the event loop, which a step under way would take for a stall.
  if (spec.url) await loadUndici();
  if (wire) wire.firstSentAtMs = performance.now();
  const connection = await withinMs(connectTimeoutMs, context.expiry, (expiry) => open(context, target, expiry));
  if ('failure' in connection) return connection.failure;
  if (wire) wire.lastHeardAtMs = performance.now();
  const { socket } = connection;
  try {
    const answerTimeoutMs = spec.answerTimeoutMs || DEFAULT_TIMEOUT_MS;
    return {
      reason: Reason.ANSWERED,
      ...(spec.url ? await visit(socket, new URL(spec.url), context, answerTimeoutMs) : {}),
    };
  } finally {
    socket.destroy();
  }
}

export const probeReach: Prober<ReachProbe> = async (spec, context) => {
  const { transport, url, dnsName } = spec;
  if (transport !== Transport.UDP && transport !== Transport.TCP) return unsupported(`transport ${transport}`);
  if (classify(context.target.address) === 'forbidden')
    return localError('whydns never tries a loopback, link-local, multicast or metadata address');
  if (
    url &&
    !(transport === Transport.TCP && url.length <= MAX_URL_LENGTH && /^https?:/.test(url) && URL.canParse(url))
  )
    return localError('not an http or https URL over TCP');
  if (!isSendableName(dnsName)) return localError(`not a valid DNS name: ${JSON.stringify(dnsName)}`);
  const timeoutMs = spec.connectTimeoutMs || DEFAULT_TIMEOUT_MS;
  if (transport === Transport.TCP) return connectAndVisit(spec, context, timeoutMs).catch(failureOf);
  return withinMs(timeoutMs, context.expiry, (expiry) => sendDatagram(spec, { ...context, expiry }));
};

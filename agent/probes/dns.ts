import { randomInt } from 'node:crypto';
import { type DnsProbe, Reason, SocketStyle, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { randomHex } from '../basics/random-hex.ts';
import type { Framing } from '../basics/read-frame.ts';
import { encodeQuery, isQueryType, isSendableName, type Query } from './dns-query.ts';
import { readReply } from './dns-reply.ts';
import { askFresh, askLongLived, askPaired, askUnconnected } from './dns-udp.ts';
import { exchangeTcp } from './exchange.ts';
import { localError, type Outcome, type ProbeContext, type Prober, unsupported } from './outcome.ts';

const NOERROR = 0;
const NXDOMAIN = 3;
/** Twice the search list that Kubernetes allows. */
const MAX_FALLBACK_NAMES = 64;
const TCP_FRAMING: Framing = { headerBytes: 2, frameBytes: (header) => 2 + header.readUInt16BE(0) };

const UDP_STYLES: Partial<Record<SocketStyle, typeof askLongLived>> = {
  [SocketStyle.UNSPECIFIED]: askFresh,
  [SocketStyle.UNCONNECTED]: askUnconnected,
  [SocketStyle.LONG_LIVED]: askLongLived,
  [SocketStyle.PAIRED]: askPaired,
};

async function askOverTcp(query: Query, context: ProbeContext): Promise<Outcome> {
  const message = encodeQuery(query);
  const frame = Buffer.concat([Buffer.of(message.length >> 8, message.length & 0xff), message]);
  const received = await exchangeTcp(context, frame, TCP_FRAMING);
  const reply = 'reason' in received ? received : readReply(received.subarray(2), query, 'tcp');
  return 'reason' in reply ? reply : { reason: Reason.ANSWERED, dns: reply };
}

async function ask(query: Query, { transport, socket, slot }: DnsProbe, context: ProbeContext): Promise<Outcome> {
  if (transport === Transport.TCP) return askOverTcp(query, context);
  const first: Outcome = (await UDP_STYLES[socket]?.(query, context, slot)) ?? unsupported(`socket style ${socket}`);
  if (!first.dns?.truncated) return first;
  const second = await askOverTcp(query, context);
  return { ...second, dns: { ...(second.dns ?? first.dns), truncated: true } };
}

function foundNothing({ reason, dns }: Outcome): boolean {
  if (reason !== Reason.ANSWERED || !dns) return false;
  return dns.rcode === NXDOMAIN || (dns.rcode === NOERROR && dns.answers.length === 0);
}

export const probeDns: Prober<DnsProbe> = async (spec, context) => {
  const { transport, type } = spec;
  if (transport !== Transport.UDP && transport !== Transport.TCP) return unsupported(`transport ${transport}`);
  if (!isQueryType(type)) return unsupported(`the record type "${type}"`);
  if (spec.fallbackNames.length > MAX_FALLBACK_NAMES) return localError(`over ${MAX_FALLBACK_NAMES} fallback names`);

  const label = spec.randomLabel ? `whydns-${randomHex(6)}` : '';
  const labelled = (name: string): string => (label && name ? `${label}.${name}` : label || name);
  const firstName = labelled(spec.name);
  const fallbackNames = spec.fallbackNames.map(labelled);
  const unsendable = [firstName, ...fallbackNames].find((name) => !isSendableName(name));
  if (unsendable !== undefined) return localError(`not a valid DNS name: ${JSON.stringify(unsendable)}`);

  const askFor = (name: string): Promise<Outcome> =>
    ask({ id: randomInt(0x10000), name, type, recursionDesired: !spec.noRecursion }, spec, context);
  let outcome = await askFor(firstName);
  for (const name of fallbackNames) {
    if (!foundNothing(outcome)) break;
    outcome = await askFor(name);
    if (outcome.detail) outcome = { ...outcome, detail: `${outcome.detail}, asking for ${name}` };
  }
  return outcome;
};

import { decode, encode, type Packet, RECURSION_AVAILABLE, RECURSION_DESIRED, streamEncode } from 'dns-packet';
import { ANY_ADDRESS, type Dialer } from '../../agent/dialer.ts';
import { readFrame } from '../../agent/read-frame.ts';
import type { Treatment } from './conditions.ts';
import { PORTS } from './layout.ts';
import { type Close, serve } from './loopback.ts';

export const NXDOMAIN = 3;
const TTL_S = 30;
const TCP_FRAMING = { headerBytes: 2, frameBytes: (header: Buffer): number => 2 + header.readUInt16BE(0) };

export type Resolve = (name: string) => Treatment | Promise<Treatment>;

function readQuery(message: Buffer): Packet | undefined {
  try {
    const packet = decode(message);
    return packet.type === 'query' ? packet : undefined;
  } catch {
    return undefined;
  }
}

async function replyTo(message: Buffer, resolve: Resolve): Promise<Packet | undefined> {
  const query = readQuery(message);
  const question = query?.questions?.[0];
  if (!query || !question) return undefined;
  const treatment = await resolve(question.name.toLowerCase());
  if (treatment === 'silence') return undefined;
  const addresses = treatment !== 'nxdomain' && question.type === 'A' ? treatment.addresses : [];
  return {
    type: 'response',
    id: query.id,
    flags: RECURSION_DESIRED | RECURSION_AVAILABLE | (treatment === 'nxdomain' ? NXDOMAIN : 0),
    questions: [question],
    answers: addresses.map((data) => ({ type: 'A', name: question.name, ttl: TTL_S, data })),
  };
}

/** Answers on UDP and TCP port 53 of the dialer's place. */
export async function startDnsServer(dialer: Dialer, resolve: Resolve): Promise<Close> {
  const local = { address: ANY_ADDRESS, port: PORTS.dns };
  let open = true;

  const udp = await dialer.listenUdp(local);
  udp.on('message', async (message, asker) => {
    const reply = await replyTo(message, resolve);
    if (reply && open) udp.send(encode(reply), asker.port, asker.address);
  });
  const closeTcp = serve(await dialer.listenTcp(local), (socket) =>
    readFrame(socket, TCP_FRAMING, async (frame) => {
      const reply = 'reason' in frame ? undefined : await replyTo(frame.subarray(2), resolve);
      if (reply) socket.end(streamEncode(reply));
    }),
  );

  return () => {
    open = false;
    udp.close();
    closeTcp();
  };
}

import {
  AUTHORITATIVE_ANSWER,
  decode,
  encode,
  type Packet,
  RECURSION_AVAILABLE,
  RECURSION_DESIRED,
  streamEncode,
} from 'dns-packet';
import { ANY_ADDRESS, type Dialer } from '../../agent/basics/dialer.ts';
import { readFrame } from '../../agent/basics/read-frame.ts';
import type { Question, Reply } from './dns-reply.ts';
import { PORTS } from './layout.ts';
import { type Close, serve } from './loopback.ts';

const TCP_FRAMING = { headerBytes: 2, frameBytes: (header: Buffer): number => 2 + header.readUInt16BE(0) };

/** Undefined for silence. */
export type Resolve = (question: Question) => Reply | undefined | Promise<Reply | undefined>;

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
  const reply = await resolve({ name: question.name.toLowerCase(), type: question.type });
  if (!reply) return undefined;
  const { rcode = 0, authoritative, ...sections } = reply;
  const flags = rcode | (authoritative ? AUTHORITATIVE_ANSWER : RECURSION_DESIRED | RECURSION_AVAILABLE);
  return { type: 'response', id: query.id, flags, questions: [question], ...sections };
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

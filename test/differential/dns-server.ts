import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import dnsPacket, { type Answer, type Packet } from 'dns-packet';
import type { Outcome, Query, Reply } from '../../core/resolvers/lookup.ts';
import { type Rule, replyTo, ruleFor } from './script.ts';

const RCODES: Partial<Record<Outcome, number>> = { formerr: 1, servfail: 2, nxdomain: 3, notimp: 4, refused: 5 };

/** Serves the rules on port 53 and reports each UDP query. Resolves to the function that stops it. */
export async function startDnsServer(
  server: string,
  rules: Rule[],
  onQuery: (query: Query) => void,
): Promise<() => Promise<void>> {
  let open = true;
  const udp = createSocket('udp4', (message, peer) => {
    const request = decode(message);
    if (!request) return;
    const query = queryOf(request, server);
    onQuery(query);
    const reply = replyTo(rules, query);
    if (reply.outcome === 'timeout') return;
    const response = responseTo(request, query, reply);
    if (ruleFor(rules, query).truncated) {
      response.flags = (response.flags ?? 0) | dnsPacket.TRUNCATED_RESPONSE;
      response.answers = [];
    }
    const respond = (): void => {
      if (open) udp.send(dnsPacket.encode(response), peer.port, peer.address);
    };
    if (reply.ms === 0) respond();
    else setTimeout(respond, reply.ms);
  });

  const tcp = createServer((socket) => {
    let pending = Buffer.alloc(0);
    // A client that has what it needs may reset the connection.
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk) => {
      pending = Buffer.concat([pending, chunk]);
      while (pending.length >= 2 && pending.length >= 2 + pending.readUInt16BE()) {
        const end = 2 + pending.readUInt16BE();
        const request = dnsPacket.decode(pending.subarray(2, end));
        pending = pending.subarray(end);
        const query = queryOf(request, server);
        socket.write(dnsPacket.streamEncode(responseTo(request, query, replyTo(rules, query))));
      }
    });
  });

  await Promise.all([once(udp.bind(53, server), 'listening'), once(tcp.listen(53, server), 'listening')]);
  return async () => {
    open = false;
    await Promise.all([once(udp.close(), 'close'), once(tcp.close(), 'close')]);
  };
}

/** Old versions of musl can send a malformed query, which gets no reply. */
function decode(message: Buffer): Packet | undefined {
  try {
    return dnsPacket.decode(message);
  } catch {
    return undefined;
  }
}

function queryOf(request: Packet, server: string): Query {
  const question = request.questions?.[0];
  return { name: question?.name.toLowerCase() ?? '', type: question?.type === 'A' ? 'A' : 'AAAA', server };
}

function responseTo(request: Packet, { name, type }: Query, { outcome, addresses = [] }: Reply): Packet {
  const recursion = dnsPacket.RECURSION_DESIRED | (outcome === 'lame' ? 0 : dnsPacket.RECURSION_AVAILABLE);
  const answers: Answer[] = [];
  if (outcome === 'addresses') answers.push(...addresses.map((data) => ({ name, type, data })));
  if (outcome === 'cname-only') answers.push({ name, type: 'CNAME', data: 'gone.test' });
  const flags = recursion | (RCODES[outcome] ?? 0);
  return { type: 'response', id: request.id, flags, questions: request.questions, answers };
}

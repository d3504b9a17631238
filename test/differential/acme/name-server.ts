import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import dnsPacket, { type Answer } from 'dns-packet';
import type { Reply } from '../../../agent/testing/internet.ts';
import { NAME_SERVER, ZONE } from './network.ts';

const NXDOMAIN = 3;
const OWN_NAME = `ns.${ZONE}`;
const SOA: Answer = { name: ZONE, type: 'SOA', data: { mname: OWN_NAME, rname: `admin.${ZONE}` } };

/** Both the cache and the authority of every name, so that Pebble and the agent are told the same. */
export function answerForSites(addresses: Map<string, string>, name: string, type: string): Reply {
  const data = addresses.get(name);
  if (type === 'A' && data) return { aa: true, answers: [{ name, type, data }] };
  if (type === 'NS') {
    const additionals: Answer[] = [{ name: OWN_NAME, type: 'A', data: NAME_SERVER }];
    return { aa: true, answers: [{ name, type, data: OWN_NAME }], additionals };
  }
  return { aa: true, rcode: data || name === ZONE ? 0 : NXDOMAIN, authorities: [SOA] };
}

export async function serveReplies(address: string, answer: (name: string, type: string) => Reply): Promise<void> {
  const socket = createSocket('udp4', (message, peer) => {
    const { id, questions } = dnsPacket.decode(message);
    const { name = '', type = 'A' } = questions?.[0] ?? {};
    const { aa, rcode = 0, ...sections } = answer(name, type);
    const flags = (aa ? dnsPacket.AUTHORITATIVE_ANSWER : 0) | dnsPacket.RECURSION_AVAILABLE | rcode;
    socket.send(dnsPacket.encode({ type: 'response', id, questions, flags, ...sections }), peer.port, peer.address);
  });
  await once(socket.bind(53, address), 'listening');
}

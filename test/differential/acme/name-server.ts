import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import dnsPacket, { type Answer, type Packet } from 'dns-packet';
import { NAME_SERVER, ZONE } from './network.ts';

const NXDOMAIN = 3;
const OWN_NAME = `ns.${ZONE}`;
const SOA: Answer = { name: ZONE, type: 'SOA', data: { mname: OWN_NAME, rname: `admin.${ZONE}` } };

function respond({ id, questions }: Packet, addresses: Map<string, string>): Packet {
  const { name = '', type } = questions?.[0] ?? {};
  const flags = dnsPacket.AUTHORITATIVE_ANSWER | dnsPacket.RECURSION_AVAILABLE;
  const response: Packet = { type: 'response', id, questions, flags };
  const data = addresses.get(name);
  if (type === 'A' && data) return { ...response, answers: [{ name, type, data }] };
  if (type === 'NS') {
    const additionals: Answer[] = [{ name: OWN_NAME, type: 'A', data: NAME_SERVER }];
    return { ...response, answers: [{ name, type, data: OWN_NAME }], additionals };
  }
  return { ...response, flags: flags | (data || name === ZONE ? 0 : NXDOMAIN), authorities: [SOA] };
}

/** Both the cache and the authority of every name, so that Pebble and the agent are told the same. */
export async function startNameServer(addresses: Map<string, string>): Promise<void> {
  const socket = createSocket('udp4', (message, peer) => {
    socket.send(dnsPacket.encode(respond(dnsPacket.decode(message), addresses)), peer.port, peer.address);
  });
  await once(socket.bind(53, NAME_SERVER), 'listening');
}

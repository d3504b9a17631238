import dnsPacket, { type RecordType } from 'dns-packet';

/** Fits one unfragmented packet on any IPv6 link. */
const EDNS_PAYLOAD_BYTES = 1232;
const MAX_NAME_LENGTH = 253;
/** Printable ASCII, less the dot, and the backslash, which some would read as an escape. */
const LABEL = /[\x21-\x2d\x2f-\x5b\x5d-\x7e]{1,63}/.source;
const NAME = new RegExp(`^${LABEL}(?:\\.${LABEL})*$`);
const QUERY_TYPES: readonly string[] = ['A', 'AAAA', 'CNAME', 'SRV', 'PTR', 'SOA', 'NS', 'CAA', 'TXT'];

/** A plan asks a few questions over and over. Random labels fill this up, and it then starts again. */
const MAX_ENCODED = 128;
const encoded = new Map<string, Uint8Array>();

export interface Query {
  id: number;
  /** No final dot; the root is empty. */
  name: string;
  type: RecordType;
  recursionDesired: boolean;
}

export function isQueryType(type: string): type is RecordType {
  return QUERY_TYPES.includes(type);
}

/** dns-packet encodes empty and oversized labels without complaint, into a packet that asks something else. */
export function isSendableName(name: string): boolean {
  return name === '' || (name.length <= MAX_NAME_LENGTH && NAME.test(name));
}

function encodeAfresh({ id, name, type, recursionDesired }: Query): Buffer {
  return dnsPacket.encode({
    type: 'query',
    id,
    flags: recursionDesired ? dnsPacket.RECURSION_DESIRED : 0,
    questions: [{ name: name || '.', type, class: 'IN' }],
    additionals: [
      {
        type: 'OPT',
        name: '.',
        udpPayloadSize: EDNS_PAYLOAD_BYTES,
        extendedRcode: 0,
        ednsVersion: 0,
        flags: 0,
        flag_do: false,
        options: [],
      },
    ],
  });
}

export function encodeQuery(query: Query): Buffer {
  const key = `${query.type} ${query.recursionDesired} ${query.name}`;
  let template = encoded.get(key);
  if (!template) {
    if (encoded.size >= MAX_ENCODED) encoded.clear();
    template = new Uint8Array(encodeAfresh(query));
    encoded.set(key, template);
  }
  const bytes = Buffer.allocUnsafe(template.length);
  bytes.set(template);
  bytes.writeUInt16BE(query.id, 0);
  return bytes;
}

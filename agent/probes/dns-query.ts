import dnsPacket, { type RecordType } from 'dns-packet';

/** Fits one unfragmented packet on any IPv6 link. */
const EDNS_PAYLOAD_BYTES = 1232;
const MAX_NAME_LENGTH = 253;
/** Printable ASCII, less the backslash, which some would read as an escape. */
const LABEL = /^[\x21-\x5b\x5d-\x7e]{1,63}$/;
const QUERY_TYPES: readonly string[] = ['A', 'AAAA', 'CNAME', 'SRV', 'PTR', 'SOA', 'NS', 'CAA', 'TXT'];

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
  return name === '' || (name.length <= MAX_NAME_LENGTH && name.split('.').every((label) => LABEL.test(label)));
}

export function encodeQuery({ id, name, type, recursionDesired }: Query): Buffer {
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

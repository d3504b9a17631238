import dnsPacket, { type Answer, type Question } from 'dns-packet';
import ipaddr from 'ipaddr.js';
import type { DnsAnswer, DnsRecord } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Query } from './dns-query.ts';
import { type Failure, malformed, messageOf } from './outcome.ts';

const HEADER_BYTES = 12;
/** Between a record's name and its data: type, class, TTL and length. */
const RECORD_FIELDS_BYTES = 10;
const QR_FLAG = 0x8000;
const OPCODE_MASK = 0x7800;
const RCODE_MASK = 0xf;
/** FORMERR, NOTIMP and REFUSED: a server that gives these may not have read the question. */
const RCODES_WITHOUT_QUESTION: readonly number[] = [1, 4, 5];
const MAX_ANSWERS = 256;
const MAX_OTHER_RECORDS = 32;

interface Codec<Value> {
  decode: ((bytes: Buffer, offset: number) => Value) & { bytes: number };
}

// dns-packet ignores length fields and reads past the end in silence, so each part is decoded alone and
// measured. It exports these codecs, though its typings omit them.
const codecs = dnsPacket as unknown as { name: Codec<string>; question: Codec<Question>; answer: Codec<Answer> };

function plainName(name: string): string {
  return name === '.' ? '' : name.toLowerCase();
}

function formatData(record: Answer, raw: Buffer): string {
  switch (record.type) {
    case 'A':
      return raw.join('.');
    case 'AAAA':
      return new ipaddr.IPv6([...raw]).toRFC5952String();
    case 'CNAME':
    case 'DNAME':
    case 'NS':
    case 'PTR':
      return plainName(record.data);
    case 'SRV':
      return [record.data.priority, record.data.weight, record.data.port, plainName(record.data.target)].join(' ');
    case 'SOA': {
      const { mname, rname, serial, refresh, retry, expire, minimum } = record.data;
      return [plainName(mname), plainName(rname), serial, refresh, retry, expire, minimum].join(' ');
    }
    case 'CAA':
      if (2 + raw.readUInt8(1) > raw.length) throw new Error('a CAA tag is longer than its record');
      return [record.data.flags, record.data.tag, record.data.value].join(' ');
    case 'TXT':
      return [record.data].flat().join(' ');
    default:
      // The form that RFC 3597 gives to any type.
      return `\\# ${raw.length} ${raw.toString('hex')}`;
  }
}

/** Servers shuffle large sets, so the part that is kept is chosen by content, or it would change on every run. */
function atMost(records: DnsRecord[], limit: number): DnsRecord[] {
  if (records.length <= limit) return records;
  const key = (record: DnsRecord): string => `${record.type === 'CNAME' ? 0 : 1}${record.name} ${record.data}`;
  return records.sort((a, b) => (key(a) < key(b) ? -1 : 1)).slice(0, limit);
}

/** Returns the offset of the first record. */
function checkQuestion(bytes: Buffer, query: Query, mayBeAbsent: boolean): number {
  const count = bytes.readUInt16BE(4);
  if (count === 0 && mayBeAbsent) return HEADER_BYTES;
  if (count !== 1) throw new Error(`it has ${count} questions`);
  const question = codecs.question.decode(bytes, HEADER_BYTES);
  if (plainName(question.name) !== plainName(query.name) || question.type !== query.type || question.class !== 'IN') {
    throw new Error('it answers another question');
  }
  return HEADER_BYTES + codecs.question.decode.bytes;
}

function decode(bytes: Buffer, query: Query, overUdp: boolean): DnsAnswer {
  if (bytes.length < HEADER_BYTES) throw new Error('its header is cut off');
  const flags = bytes.readUInt16BE(2);
  if (bytes.readUInt16BE(0) !== query.id) throw new Error('it has another id');
  if (!(flags & QR_FLAG) || flags & OPCODE_MASK) throw new Error('it is not the response to a query');
  // Literals, here and for records, since `create` walks the schema on every call.
  const answer: DnsAnswer = {
    $typeName: 'whydns.v1.DnsAnswer',
    name: plainName(query.name),
    rcode: flags & RCODE_MASK,
    authoritative: Boolean(flags & dnsPacket.AUTHORITATIVE_ANSWER),
    recursionAvailable: Boolean(flags & dnsPacket.RECURSION_AVAILABLE),
    truncated: overUdp && Boolean(flags & dnsPacket.TRUNCATED_RESPONSE),
    answers: [],
    authorities: [],
    additionals: [],
  };
  let offset = checkQuestion(bytes, query, answer.truncated || RCODES_WITHOUT_QUESTION.includes(answer.rcode));
  // A truncated reply may end anywhere, and its records are not used.
  if (answer.truncated) return answer;

  function readSection(count: number): DnsRecord[] {
    const records: DnsRecord[] = [];
    for (let index = 0; index < count; index++) {
      codecs.name.decode(bytes, offset);
      const dataStart = offset + codecs.name.decode.bytes + RECORD_FIELDS_BYTES;
      const end = dataStart + bytes.readUInt16BE(dataStart - 2);
      if (end > bytes.length) throw new Error('a record is cut off');
      const record = codecs.answer.decode(bytes, offset);
      if (offset + codecs.answer.decode.bytes !== end) throw new Error(`a ${record.type} record has the wrong length`);
      offset = end;
      if (record.type === 'OPT') {
        answer.rcode |= record.extendedRcode << 4;
        continue;
      }
      const data = formatData(record, bytes.subarray(dataStart, end));
      records.push({
        $typeName: 'whydns.v1.DnsRecord',
        name: plainName(record.name),
        type: record.type,
        ttl: record.ttl ?? 0,
        data,
      });
    }
    return records;
  }

  answer.answers = atMost(readSection(bytes.readUInt16BE(6)), MAX_ANSWERS);
  answer.authorities = atMost(readSection(bytes.readUInt16BE(8)), MAX_OTHER_RECORDS);
  answer.additionals = atMost(readSection(bytes.readUInt16BE(10)), MAX_OTHER_RECORDS);
  if (offset !== bytes.length) throw new Error('bytes follow its last record');
  return answer;
}

/** Takes a reply only if it is whole and answers this very query. */
export function readReply(bytes: Buffer, query: Query, protocol: 'udp' | 'tcp'): DnsAnswer | Failure {
  try {
    return decode(bytes, query, protocol === 'udp');
  } catch (error) {
    return malformed(`invalid reply: ${error instanceof RangeError ? 'it is cut off' : messageOf(error)}`);
  }
}

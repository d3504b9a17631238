import dnsPacket from 'dns-packet';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { readReply } from './dns-reply.ts';

const query = { id: 7, name: 'a.test', type: 'A', recursionDesired: true };
const a = (data) => ({ name: 'a.test', type: 'A', data });
const encode = (fields = {}) =>
  dnsPacket.encode({ type: 'response', id: 7, questions: [{ name: 'A.test', type: 'A' }], ...fields });
const read = (bytes) => readReply(bytes, query, 'udp');
const soa = { mname: 'NS.test', rname: 'me.test', serial: 1, refresh: 2, retry: 3, expire: 4, minimum: 5 };
const records = [
  ['A', '10.0.0.1', '10.0.0.1'],
  ['AAAA', '2001:db8:0:1:0:0:0:A', '2001:db8:0:1::a'],
  ['CNAME', 'B.Test', 'b.test'],
  ['NS', 'ns.test', 'ns.test'],
  ['PTR', 'p.test', 'p.test'],
  ['SRV', { priority: 1, weight: 2, port: 53, target: 'T.test' }, '1 2 53 t.test'],
  ['SOA', soa, 'ns.test me.test 1 2 3 4 5'],
  ['CAA', { flags: 128, tag: 'issue', value: 'ca.test' }, '128 issue ca.test'],
  ['TXT', ['One', 'two'], 'One two'],
  ['NULL', Buffer.of(1, 255), '\\# 2 01ff'],
];

test.each(records)('writes %s data as in a zone file, and refuses it when cut anywhere', (type, data, text) => {
  const bytes = encode({ answers: [{ name: 'A.Test', type, ttl: 30, data }] });
  expect(read(bytes).answers).toMatchObject([{ name: 'a.test', type, ttl: 30, data: text }]);
  for (let length = 0; length < bytes.length; length++)
    expect(read(bytes.subarray(0, length)).reason).toBe(Reason.MALFORMED);
});

test.each([
  ['another id', encode({ id: 8 })],
  ['a query', encode({ type: 'query' })],
  ['another opcode', encode({ flags: 5 << 11 })],
  ['another name', encode({ questions: [{ name: 'b.test', type: 'A' }] })],
  ['another type', encode({ questions: [{ name: 'a.test', type: 'AAAA' }] })],
  ['NOERROR with no question', encode({ questions: [] })],
  ['NXDOMAIN with no question', encode({ questions: [], flags: 3 })],
  ['trailing bytes', Buffer.concat([encode(), Buffer.of(0)])],
])('refuses %s', (_what, bytes) => {
  expect(read(bytes).reason).toBe(Reason.MALFORMED);
});

test('refuses an address whose length field is wrong', () => {
  const bytes = encode({ answers: [a('10.0.0.1')] });
  bytes.writeUInt16BE(3, bytes.length - 6);
  expect(read(bytes).detail).toMatch(/wrong length/);
});

test.each([1, 4, 5])('takes rcode %i with no question', (rcode) => {
  expect(read(encode({ questions: [], flags: rcode })).rcode).toBe(rcode);
});

test('adds the extended rcode and leaves OPT out', () => {
  const bytes = encode({ additionals: [{ type: 'OPT', name: '.', extendedRcode: 1 }] });
  expect(read(bytes)).toMatchObject({ rcode: 16, additionals: [] });
});

test('keeps the same 256 of a larger set in any order', () => {
  const answers = Array.from({ length: 300 }, (_, index) => a(`10.0.${index >> 8}.${index & 255}`));
  const kept = read(encode({ answers })).answers;
  expect(kept).toHaveLength(256);
  expect(read(encode({ answers: answers.toReversed() })).answers).toEqual(kept);
});

test('damage gives neither an exception nor a broken address', () => {
  const whole = encode({ answers: records.map(([type, data]) => ({ name: 'a.test', type, data })) });
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { maxLength: 4 });
  const property = fc.property(edits, (changes) => {
    const bytes = Buffer.from(whole);
    for (const [offset, value] of changes) bytes[offset] = value;
    for (const { type, data } of read(bytes).answers ?? []) if (type === 'A') expect(data).toMatch(/^\d+(\.\d+){3}$/);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

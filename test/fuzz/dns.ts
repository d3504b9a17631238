import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { isIP } from 'node:net';
import { create } from '@bufbuild/protobuf';
import dnsPacket from 'dns-packet';
import fc from 'fast-check';
import { createDialer } from '../../agent/basics/dialer.ts';
import { readReply } from '../../agent/probes/dns-reply.ts';
import { runProbe } from '../../agent/runner/run-probe.ts';
import { ProbeSchema, Reason, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { damagedBytes } from './damage.ts';
import type { Target } from './target.ts';

const QUERY = { id: 7, name: 'a.test', type: 'A', recursionDesired: true } as const;
const LOOPBACK = { address: '127.0.0.1', port: 0 };
const FORGED = '192.0.2.66';
const dialer = createDialer();

const a = (data: string) => ({ name: 'a.test', type: 'A', data });
const encode = (fields: object): Buffer =>
  dnsPacket.encode({ type: 'response', id: QUERY.id, questions: [{ name: 'a.test', type: 'A' }], ...fields });
const addresses = fc.array(fc.ipV4(), { minLength: 1, maxLength: 4 });
const OTHER_RECORDS = [
  ['AAAA', '2001:db8::1'],
  ['CNAME', 'b.test'],
  ['SRV', { priority: 1, weight: 2, port: 53, target: 't.test' }],
  ['SOA', { mname: 'ns.test', rname: 'me.test' }],
  ['CAA', { flags: 0, tag: 'issue', value: 'ca.test' }],
  ['TXT', ['one', 'two']],
  ['NSEC', { nextDomain: 'b.test', rrtypes: ['A', 'CAA'] }],
].map(([type, data]) => ({ name: 'a.test', type, data }));
const reply = fc.tuple(addresses, fc.subarray(OTHER_RECORDS)).map(([found, others]) =>
  encode({
    answers: [...others, ...found.map(a)],
    additionals: [{ type: 'OPT', name: '.', options: [{ code: 'CLIENT_SUBNET', ip: '10.0.0.0' }] }],
  }),
);

function assertFaithful(bytes: Buffer): void {
  const read = readReply(bytes, QUERY, 'tcp');
  if ('reason' in read) {
    assert.equal(read.reason, Reason.MALFORMED);
    return;
  }
  assert.equal(bytes.readUInt16BE(0), QUERY.id);
  for (const { type, data } of read.answers) {
    if (type === 'AAAA') assert.equal(isIP(data), 6);
    if (type !== 'A') continue;
    assert.equal(isIP(data), 4);
    assert(bytes.includes(Buffer.of(0, 4, ...data.split('.').map(Number))), `${data} is not in the reply`);
  }
}

function ask(transport: Transport, server: object, through: object) {
  const kind = { case: 'dns', value: { transport, name: 'a.test', type: 'A' } } as const;
  return runProbe(create(ProbeSchema, { ...server, timeoutMs: 10_000, kind }), through);
}

const NOISE = {
  'another id': (id: number) => encode({ id: id ^ 0x100, answers: [a(FORGED)] }),
  'another source': (id: number) => encode({ id, answers: [a(FORGED)] }),
  'one byte': () => Buffer.of(1),
  'another question': (id: number) => encode({ id, questions: [{ name: 'b.test', type: 'A' }], answers: [a(FORGED)] }),
};

export const dnsTargets: Target[] = [
  {
    name: 'a damaged DNS reply is malformed, or gives only addresses that it holds',
    runs: 300,
    property: fc.property(damagedBytes(reply), assertFaithful),
  },
  {
    name: 'a name that points at itself or ahead is malformed, and no pointer hangs',
    runs: 200,
    property: fc.property(fc.nat(60), fc.nat(60), (owner, alias) => {
      const head = encode({});
      head.writeUInt16BE(1, 6);
      const bytes = Buffer.concat([head, Buffer.of(0xc0, owner, 0, 5, 0, 1, 0, 0, 0, 0, 0, 4, 1, 0x62, 0xc0, alias)]);
      const { reason, answers } = readReply(bytes, QUERY, 'udp');
      if (owner >= head.length || alias >= head.length + 12) assert.equal(reason, Reason.MALFORMED);
      else assert(reason === Reason.MALFORMED || answers.length === 1);
    }),
  },
  {
    name: 'among stray datagrams, only the reply to this query from this server gives addresses',
    runs: 20,
    property: fc.asyncProperty(addresses, fc.shuffledSubarray(Object.keys(NOISE)), async (found, noise) => {
      const [server, stranger] = await Promise.all([dialer.listenUdp(LOOPBACK), dialer.listenUdp(LOOPBACK)]);
      server.on('message', async (request, { address, port }) => {
        const id = request.readUInt16BE(0);
        const datagrams = [
          ...noise.map((kind) => [kind === 'another source' ? stranger : server, NOISE[kind](id)]),
          [server, encode({ id, answers: found.map(a) })],
        ];
        for (const [socket, bytes] of datagrams) socket.send(bytes, port, address);
      });
      const run = await ask(Transport.UDP, server.address(), dialer);
      server.close();
      stranger.close();
      if (noise.includes('another question')) assert.deepEqual([run.reason, run.dns], [Reason.MALFORMED, undefined]);
      else
        assert.deepEqual(
          run.dns?.answers.map(({ data }) => data),
          found,
        );
    }),
  },
  {
    name: 'a TCP reply reads the same in any pieces, and one that is cut off is closed',
    runs: 60,
    property: fc.asyncProperty(addresses, fc.array(fc.nat(9)), fc.nat(3), async (found, sizes, missing) => {
      // A real socket would join the pieces again.
      const socket = Object.assign(new EventEmitter(), {
        destroy() {},
        write(request: Buffer) {
          const message = encode({ id: request.readUInt16BE(2), answers: found.map(a) });
          let rest = Buffer.concat([Buffer.of(0, message.length), message]).subarray(0, message.length + 2 - missing);
          for (const size of [...sizes, rest.length]) {
            socket.emit('data', rest.subarray(0, size));
            rest = rest.subarray(size);
          }
          socket.emit('end');
        },
      });
      setImmediate(() => socket.emit('connect'));
      const run = await ask(Transport.TCP, { ...LOOPBACK, port: 1 }, { connectTcp: () => socket });
      const expected = missing > 0 ? [Reason.CLOSED, undefined] : [Reason.ANSWERED, found];
      assert.deepEqual([run.reason, run.dns?.answers.map(({ data }) => data)], expected);
    }),
  },
];

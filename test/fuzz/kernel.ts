import assert from 'node:assert/strict';
import { create, toBinary } from '@bufbuild/protobuf';
import fc from 'fast-check';
import { readConntrack } from '../../agent/kernel/conntrack.ts';
import { defaultMtu, routeTo } from '../../agent/kernel/routes.ts';
import { isInRange } from '../../core/basics/names.ts';
import { FactsSchema, InspectionSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { damagedText, oddText } from './damage.ts';
import type { Target } from './target.ts';

const ANY = '0'.repeat(32);
const FILES = {
  '/proc/net/route': `Iface Destination Gateway Flags RefCnt Use Metric Mask
eth0 00000000 0100A8C0 0003 0 0 20 00000000
flannel.1 0001F40A 0001F40A 0003 0 0 0 00FFFFFF
`,
  '/proc/net/ipv6_route': `fd000010024400010000000000000000 40 ${ANY} 00 ${ANY} 00000400 1 0 00000003 eth0\n`,
  '/sys/class/net/eth0/mtu': '1450\n',
  '/proc/sys/net/netfilter/nf_conntrack_max': '1000\n',
  '/proc/sys/net/netfilter/nf_conntrack_count': '990\n',
  '/proc/net/stat/nf_conntrack': 'entries insert_failed drop early_drop\n000003de 00000002 0000000a 00000001\n',
};
const odd = fc.oneof(oddText, fc.constantFrom('4294967296', '.5', 'ff', '-'));
const damagedFile = fc.oneof(
  ...Object.entries(FILES).map(([path, text]) => fc.oneof(damagedText(text, odd), odd).map((it) => ({ [path]: it }))),
);

export const kernelTargets: Target[] = [
  {
    name: 'any text in /proc gives a route that covers the address, and numbers that can be sent',
    runs: 200,
    property: fc.property(damagedFile, fc.constantFrom('10.244.1.7', 'fd00:10:244:1::5'), (file, address) => {
      const read = (path: string): string | undefined => file[path] ?? FILES[path];
      const route = routeTo(address, read);
      if (route?.prefix) assert(isInRange(address, route.prefix), `${route.prefix} does not cover ${address}`);
      toBinary(InspectionSchema, create(InspectionSchema, { route, conntrack: readConntrack(read) }));
      toBinary(FactsSchema, create(FactsSchema, { mtu: defaultMtu(read) }));
    }),
  },
];

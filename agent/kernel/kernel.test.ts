import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readConntrack } from './conntrack.ts';
import { readKernelFile } from './files.ts';
import { defaultMtu, routeTo } from './routes.ts';

const ANY = '0'.repeat(32);
const FILES = {
  '/proc/net/route': `Iface\tDestination\tGateway \tFlags\tRefCnt\tUse\tMetric\tMask\t\tMTU\tWindow\tIRTT
eth1\t00000000\t0100A8C0\t0003\t0\t0\t100\t00000000\t0\t0\t0
eth0\t00000000\t0100A8C0\t0003\t0\t0\t20\t00000000\t0\t0\t0
flannel.1\t0001F40A\t0001F40A\t0003\t0\t0\t0\t00FFFFFF\t0\t0\t0
*\t4002F40A\t00000000\t0001\t0\t0\t0\tC0FFFFFF\t0\t0\t0
`,
  '/proc/net/ipv6_route': `fd000010024400010000000000000000 40 ${ANY} 00 ${ANY} 00000400 00000001 00000000 00000003 flannel-v6.1
${ANY} 00 ${ANY} 00 ${ANY} ffffffff 00000001 00000000 00200200       lo
`,
  '/sys/class/net/eth0/mtu': '1450\n',
  '/proc/sys/net/netfilter/nf_conntrack_max': '1000\n',
  '/proc/sys/net/netfilter/nf_conntrack_count': '990\n',
  '/proc/net/stat/nf_conntrack': `entries  clashres found insert_failed drop early_drop
000003de  00000000 00000000 00000002 0000000a 00000001
000003de  00000000 00000000 00000001 00000010 00000000
`,
};
const read = (path) => FILES[path];
const nothing = () => undefined;

test.each([
  ['10.244.1.7', '10.244.1.0/24', 'flannel.1'],
  ['10.244.2.63', '0.0.0.0/0', 'eth0'],
  ['10.244.2.64', '', ''],
  ['fd00:10:244:1::5', 'fd00:10:244:1::/64', 'flannel-v6.1'],
  ['fd00:10:244:2::5', '', ''],
  ['fe80::1%br-0', '', ''],
])('the route to %s is "%s"', (address, prefix, device) => {
  expect(routeTo(address, read)).toEqual({ prefix, device });
});

test("the MTU is that of the default route's interface", () => {
  expect(defaultMtu(read)).toBe(1450);
});

test("conntrack's counters are summed over CPUs, by the columns' names", () => {
  expect(readConntrack(read)).toEqual({ count: 990, max: 1000, drops: 27, insertFailed: 3 });
});

test('what cannot be read is unknown', () => {
  expect([routeTo('10.0.0.1', nothing), readConntrack(nothing), defaultMtu(nothing)]).toEqual([
    undefined,
    undefined,
    0,
  ]);
});

test('a file is read whole or not at all', () => {
  const folder = mkdtempSync(join(tmpdir(), 'whydns-kernel-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lengthRead = (bytes) => {
    writeFileSync(join(folder, 'file'), 'x'.repeat(bytes));
    return readKernelFile(join(folder, 'file'))?.length;
  };
  expect([lengthRead(10_000), lengthRead(5 << 20), readKernelFile(folder)]).toEqual([10_000, undefined, undefined]);
});

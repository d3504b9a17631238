import { expect, test } from 'vitest';
import { podHostsFile, podResolvConf, templateOf } from './pod-files.ts';
import { parseExplainRequest } from './request.ts';

const FILES = {
  pod: 'search whydns.svc.k8s.test svc.k8s.test k8s.test corp.test\nnameserver 10.96.0.10\noptions ndots:5\n',
  host: 'search corp.test\nnameserver 192.0.2.53\nnameserver 192.0.2.54\noptions edns0 timeout:2\n',
};
const CLUSTER = FILES.pod.replace('whydns', 'shop');

function derive(settings) {
  const pod = parseExplainRequest(JSON.stringify({ name: 'db', namespace: 'shop', ...settings }));
  return podResolvConf(pod, FILES[templateOf(pod)] ?? '', 'whydns');
}

test.each([
  [{}, CLUSTER],
  [{ hostNetwork: true }, FILES.host],
  [{ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' }, CLUSTER],
  [{ dnsPolicy: 'Default' }, FILES.host],
  [{ dnsPolicy: 'None', dnsConfig: { nameservers: ['192.0.2.9'] } }, 'nameserver 192.0.2.9\n'],
])('%j', (settings, text) => {
  expect(derive(settings)).toEqual({ text, cut: [] });
});

test('dnsConfig appends without duplicates, overrides options by name, and loses a fourth server', () => {
  const dnsConfig = {
    nameservers: ['192.0.2.54', '192.0.2.55', '192.0.2.56'],
    searches: ['corp.test', 'b.test'],
    options: [{ name: 'timeout', value: '1' }, { name: 'rotate' }],
  };
  expect(derive({ dnsPolicy: 'Default', dnsConfig })).toEqual({
    text: 'search corp.test b.test\nnameserver 192.0.2.53\nnameserver 192.0.2.54\nnameserver 192.0.2.55\noptions edns0 timeout:1 rotate\n',
    cut: ['192.0.2.56'],
  });
});

test('the search list is cut to 32 domains and 2048 characters', () => {
  const short = Array.from({ length: 30 }, (_, index) => `d${index}.test`);
  expect(derive({ dnsConfig: { searches: short } }).cut).toEqual(short.slice(28));
  const long = Array.from({ length: 12 }, (_, index) => `${index % 10}${index}${`.${'x'.repeat(63)}`.repeat(3)}`);
  expect(derive({ dnsConfig: { searches: long } }).cut).toEqual(long.slice(10));
});

test("the hosts file loses the agent's own name and gains the aliases", () => {
  const aliases = [{ ip: '192.0.2.7', hostnames: ['db', 'db.test'] }];
  expect(podHostsFile('127.0.0.1\tlocalhost\n10.244.1.2\tagent', ['10.244.1.2'], aliases)).toBe(
    '127.0.0.1\tlocalhost\n192.0.2.7\tdb\tdb.test',
  );
});

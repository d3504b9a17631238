import { expect, test } from 'vitest';
import { upstreamsOf } from './upstreams.ts';

function upstreams(corefile) {
  const members = new Map([['n1/host', { node: 'n1', network: 'host', resolver: { nameservers: ['192.0.2.53'] } }]]);
  const view = { inventory: { dnsPods: [{ name: 'coredns', corefile }] }, topology: { members } };
  return upstreamsOf(view, { pod: 'coredns', node: 'n1' });
}

test.each([
  ["the node's resolv.conf", '.:53 {\n forward . /etc/resolv.conf {\n max_concurrent 1000\n }\n}', ['192.0.2.53']],
  [
    'schemes and ports',
    '. {\n forward . tls://10.0.0.1:853 [fd00::1]:53 fd00::2\n}',
    ['10.0.0.1', 'fd00::1', 'fd00::2'],
  ],
  ['a stub zone first', 'corp.test:53 {\n forward . 10.9.9.9\n}\n.:53 {\n forward . 10.0.0.1\n}', ['10.0.0.1']],
  ['a nested block first', '.:53 {\n health {\n lameduck 5s\n }\n forward . 10.0.0.1\n}', ['10.0.0.1']],
  ['comments', '.:53 {\n # forward . 10.9.9.9\n forward . 10.0.0.1 # 10.8.8.8\n}', ['10.0.0.1']],
  ['another file', '.:53 {\n forward . /run/resolv.conf\n}', []],
  ['no Corefile', undefined, []],
])('finds the upstreams with %s', (_, corefile, wanted) => {
  expect(upstreams(corefile)).toEqual(wanted);
});

import { describe, expect, test } from 'vitest';
import { clusterNameFlaw, listenFlaw, loadFlaw, outsideNameFlaw } from './corefile-flaws.ts';
import { outline } from './corefile-outline.ts';
import { forwardedZones, metricsPort } from './corefile-routes.ts';
import { parseSyntax } from './corefile-syntax.ts';

const USUAL = `.:53 {
    errors # a { in a comment
    kubernetes cluster.local in-addr.arpa ip6.arpa {
        fallthrough in-addr.arpa ip6.arpa
    }
    prometheus :9153
    forward . /etc/resolv.conf
    reload
}`;
const adding = (lines) => USUAL.replace('    reload', `    reload\n${lines}`);
const replica = { port: 53 };

function flawsOf(text) {
  const syntax = parseSyntax(text);
  return [
    loadFlaw(syntax),
    listenFlaw(syntax, replica),
    clusterNameFlaw(syntax, replica, { name: 'kubernetes.default.svc.cluster.local', type: 'A' }, 'cluster.local'),
    outsideNameFlaw(syntax, replica, { name: 'example.com', type: 'A' }),
  ].filter(Boolean);
}

describe.each([
  ['as written', (text) => text],
  ['as a bundle holds it', outline],
])('a Corefile, %s,', (_, saved) => {
  test.each([
    USUAL,
    adding('hosts /etc/coredns/NodeHosts {\n ttl 60\n fallthrough\n}'),
    adding('template IN A corp.test {\n answer "{{ .Name }} { 60 IN A 192.0.2.1"\n}'),
    adding('template ANY AAAA {\n rcode NOERROR\n}'),
    `${USUAL.replace(/ +forward.*/, 'import custom/*.override')}\nimport custom/*.server`,
    USUAL.replace(':53', ':{$PORT}').replace(/\}$/, '}\n'),
    `cluster.local,\nin-addr.arpa {\n kubernetes\n}\n. {\n forward . 192.0.2.53\n}`,
  ])('has no flaw in %#', (text) => {
    expect(flawsOf(saved(text))).toEqual([]);
  });

  test.each([
    [USUAL.replace('cluster.local', 'cluster.locl'), 'line 3 (kubernetes cluster.locl in-addr.arpa ip6.arpa) does not'],
    [adding('hosts {\n 192.0.2.1 a.test\n}'), 'line 9 (hosts) has no fallthrough'],
    [adding('template IN A {\n match ^a\n}'), 'line 9 (template IN A) takes the query'],
    [adding('proxy . secret'), 'line 9 (proxy) names no plugin'],
    [adding('bind 127.0.0.1'), 'line 9 (bind 127.0.0.1) makes it listen only'],
    [USUAL.slice(0, -1), 'the brace on line 1 (.:53) is never closed'],
    [USUAL.replace(':53', ':5353'), 'no block listens on port 53'],
    [USUAL.replace('forward .', 'forward corp.test'), 'has no forward line'],
    [`${USUAL}\ncluster.local {\n forward . 192.0.2.53\n}`, 'line 10 (cluster.local) gets the queries'],
  ])('shows flaw %#', (text, flaw) => {
    expect(flawsOf(saved(text))[0]).toContain(flaw);
  });

  test('gives its forwarded zones and its metrics port', () => {
    const text = `${adding('forward Corp.Test. 192.0.2.1')}\nconsul:53 b.test:54 {\n forward . 192.0.2.2\n}`;
    expect([...forwardedZones(parseSyntax(saved(text)), 53).keys()]).toEqual(['corp.test', 'consul']);
    expect(metricsPort(parseSyntax(saved(text)))).toBe(9153);
    expect(metricsPort(parseSyntax(saved(USUAL.replace(' :9153', ''))))).toBeUndefined();
  });
});

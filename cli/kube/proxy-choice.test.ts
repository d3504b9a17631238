import { expect, test } from 'vitest';
import { chooseProxy } from './proxy-choice.ts';

const chosen = (server, env, proxyUrl) => chooseProxy(new URL(server), proxyUrl, env)?.url.href;

test.each([
  ['https://k.test', { HTTPS_PROXY: 'a:1', https_proxy: 'b:1', HTTP_PROXY: 'c:1' }, 'http://a:1/'],
  ['https://k.test', { HTTPS_PROXY: '', https_proxy: ' https://b:1 ' }, 'https://b:1/'],
  ['https://k.test', { HTTP_PROXY: 'c:1', ALL_PROXY: 'd:1' }, undefined],
  ['http://k.test', { HTTPS_PROXY: 'a:1', http_proxy: 'me:pw@c:1' }, 'http://me:pw@c:1/'],
  ['https://k.test', { HTTPS_PROXY: 'a:1', no_proxy: 'k.test' }, undefined],
  ['https://k.test', { HTTPS_PROXY: 'a:1', NO_PROXY: 'other.test', no_proxy: 'k.test' }, 'http://a:1/'],
])('%s with %o goes through %s', (server, env, proxy) => {
  expect(chosen(server, env)).toBe(proxy);
});

test.each([
  ['', ['localhost:6443', '127.8.0.1', '[::1]:6443'], ['k.test', '192.0.2.1']],
  ['*', ['k.test', '192.0.2.1'], []],
  ['a.test, K.Test ,', ['k.test', 'api.k.test:6443'], ['ok.test']],
  ['.k.test', ['api.k.test'], ['k.test']],
  ['*.k.test', ['api.k.test'], ['k.test']],
  ['k.test:443', ['k.test'], ['k.test:6443']],
  ['bücher.test', ['xn--bcher-kva.test'], []],
  ['192.0.2.0/25,2001:db8::/32', ['192.0.2.1:6443', '[2001:db8::1]'], ['192.0.2.200', '[2001:db9::1]', 'k.test']],
  ['192.0.2.1:6443,2001:DB8:0::1', ['192.0.2.1:6443', '[2001:db8::1]'], ['192.0.2.1', '192.0.2.11:6443']],
  ['[2001:db8::1]:6443', ['[2001:db8::1]:6443'], ['[2001:db8::1]']],
  ['.,:443,192.0.2.0/99,2.1', [], ['k.test', '192.0.2.1']],
])('NO_PROXY=%s exempts %j and not %j', (NO_PROXY, direct, proxied) => {
  const isDirect = (host) => !chosen(`https://${host}`, { HTTPS_PROXY: 'a:1', NO_PROXY });
  expect([...direct, ...proxied].filter(isDirect)).toEqual(direct);
});

test('proxy-url wins over every variable', () => {
  expect(chosen('https://localhost', { HTTPS_PROXY: 'a:1', NO_PROXY: '*' }, 'socks5://b:1')).toBe('socks5://b:1');
});

test.each(['ftp://me:hunter2@a', 'http://me:hunter2#@a:1'])('%s is refused by its name alone', (https_proxy) => {
  expect(() => chosen('https://k.test', { https_proxy })).toThrow(
    /^Cannot use https_proxy: it is no http, https or socks5 URL\.$/,
  );
});

import { expect, test } from 'vitest';
import { hasToken, isPortForward } from './access.ts';

test.each([
  [{ authorization: 'Bearer secret' }, true],
  [{ authorization: 'bearer secret' }, true],
  [{ authorization: 'Bearer other', 'x-whydns-token': 'secret' }, true],
  [{ authorization: 'Bearer secre' }, false],
  [{ authorization: 'Basic secret' }, false],
  [{}, false],
])('%j has the token: %s', (headers, wanted) => {
  expect(hasToken(headers, 'secret')).toBe(wanted);
});

test('an empty token admits nobody', () => {
  expect(hasToken({ 'x-whydns-token': '' }, '')).toBe(false);
});

test.each([
  ['127.0.0.1', { host: 'localhost:8080' }, true],
  ['::1', { host: '[::1]:8080', origin: 'http://[::1]:8080' }, true],
  ['::ffff:127.0.0.1', { host: 'localhost', 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' }, true],
  ['10.244.0.7', { host: 'localhost:8080' }, false],
  [undefined, { host: 'localhost:8080' }, false],
  ['127.0.0.1', {}, false],
  ['127.0.0.1', { host: 'localhost.example.test' }, false],
  ['127.0.0.1', { host: 'localhost:8080', origin: 'http://localhost:3000' }, false],
  ['127.0.0.1', { host: 'localhost:8080', origin: 'null' }, false],
  ['127.0.0.1', { host: 'localhost:8080', 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'no-cors' }, false],
])('from %s with %j is a port-forward: %s', (peer, headers, wanted) => {
  expect(isPortForward(peer, headers)).toBe(wanted);
});

import { expect, test } from 'vitest';
import { readTarget } from './target.ts';

test.each([
  [' Orders \r\n', { host: 'orders', isAddress: false, absolute: false, port: undefined }],
  ['"orders.shop:8080"', { host: 'orders.shop', port: 8080, scheme: undefined, path: undefined }],
  ['example.com.:443', { host: 'example.com', absolute: true, port: 443 }],
  ['HTTPS://Example.com/a b?c=d@e#f', { host: 'example.com', port: 443, scheme: 'https', path: '/a%20b?c=d@e' }],
  ['http://orders', { host: 'orders', port: 80, path: '/' }],
  ['http://orders//a', { host: 'orders', path: '//a' }],
  ['bücher.example。', { host: 'xn--bcher-kva.example', absolute: true }],
  ['10.0.0.1', { host: '10.0.0.1', isAddress: true, port: undefined }],
  ['10.0.0.1:53', { host: '10.0.0.1', isAddress: true, port: 53 }],
  ['FD00:0::1', { host: 'fd00::1', isAddress: true, port: undefined }],
  ['http://[fd00::1]:81/', { host: 'fd00::1', port: 81 }],
  ['[::ffff:169.254.169.254]:80', { host: '169.254.169.254', isAddress: true }],
  ['jdbc:postgresql://app:p@ss@db.shop/orders', { host: 'db.shop', port: 5432, scheme: 'postgresql', path: undefined }],
  ['jdbc:sqlserver://db:1434;user=app;password=p@ss', { host: 'db', port: 1434 }],
  ['app:secret@tcp(db:3306)/shop', { host: 'db', port: 3306 }],
  ['user=app password=secret host=db.shop port=5433', { host: 'db.shop', port: 5433 }],
  ['Server=tcp:db,1433;Password=secret', { host: 'db', port: 1433 }],
  ['dns:///orders.shop:9000', { host: 'orders.shop', port: 9000 }],
  ['constructor://db', { host: 'db', port: undefined }],
])('reads %j', (typed, target) => {
  expect(readTarget(typed)).toMatchObject(target);
});

test.each([
  ['', 'The target is not a valid name'],
  ['a..b', '"a..b" is not a valid name'],
  ['10.0.0.256:80', '"10.0.0.256" is not a valid address'],
  ['*.example.com', '"*.example.com" is a wildcard; give a name that it covers'],
  ['db:0', '"db" has a port that is not a number from 1 to 65535'],
  ['db:65536', '"db" has a port that is not a number from 1 to 65535'],
  ['mongodb://a:1,b:2/shop', 'The target names several hosts; give one'],
  ['[fe80::1%eth0]:80', '"fe80::1%eth0" has a zone, which means nothing on another machine'],
  ['a'.repeat(9000), 'The target is over 8192 characters long'],
])('bad target %#', (typed, message) => {
  const { subject, flaw } = readTarget(typed) as { subject: string; flaw: string };
  expect(`${subject} ${flaw}`).toBe(message);
});

test.each([
  'redis://app:secret@a b/',
  'redis://app:secret/1@db',
  'redis://app:a@secret!/1@db',
  'app:secret',
  'user=app password=secret',
  'db;password=secret',
])('the flaw of %s holds no password', (typed) => {
  expect(readTarget(typed)).toHaveProperty('flaw');
  expect(JSON.stringify(readTarget(typed))).not.toContain('secret');
});

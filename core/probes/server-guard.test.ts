import { expect, test } from 'vitest';
import { refusalOf } from './server-guard.ts';

const OWN = ['169.254.20.10', '127.0.0.53'];

test.each([
  '127.0.0.53',
  '::1',
  '0.0.0.0',
  '::ffff:127.0.0.1',
  '169.254.169.254',
  '::ffff:a9fe:a9fe',
  '64:ff9b::a9fe:a9fe',
  'fe80::1%eth0',
  '100.100.100.200',
  'FD00:EC2:0::254',
  '224.0.0.251',
])('%s is refused', (server) => {
  expect(refusalOf(server, OWN)).toBeDefined();
});

test.each(['169.254.20.10', '10.96.0.10', '192.0.2.53', 'fd00:10:96::a'])('%s may be asked', (server) => {
  expect(refusalOf(server, OWN)).toBeUndefined();
});

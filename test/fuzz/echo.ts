import assert from 'node:assert/strict';
import fc from 'fast-check';
import { decodeEcho, encodeEcho, NONCE_BYTES } from '../../agent/basics/echo-format.ts';
import { damagedBytes } from './damage.ts';
import type { Target } from './target.ts';

const echo = fc
  .record({
    kind: fc.constantFrom('request', 'reply'),
    nonce: fc.uint8Array({ minLength: NONCE_BYTES, maxLength: NONCE_BYTES }).map((bytes) => Buffer.from(bytes)),
    paddingBytes: fc.nat(24),
    identity: fc.constantFrom(undefined, '0123456789abcdef'),
  })
  .map(encodeEcho);

export const echoTargets: Target[] = [
  {
    name: 'a damaged echo is dropped, or answered with its own nonce and at its own size',
    runs: 300,
    property: fc.property(damagedBytes(echo), (bytes) => {
      const read = decodeEcho(bytes);
      if (!read) return;
      assert.equal(bytes.toString('latin1', 0, 4), 'WDNS');
      assert.match(read.identity ?? '0'.repeat(16), /^[0-9a-f]{16}$/);
      const reply = encodeEcho({ ...read, kind: 'reply', identity: 'ff'.repeat(8) });
      assert.equal(reply.length, bytes.length);
      assert.deepEqual(decodeEcho(reply)?.nonce, bytes.subarray(8, 16));
    }),
  },
];

import { randomInt } from 'node:crypto';

/** Up to 6 bytes. `randomInt` draws from a store, while each `randomBytes` is a call into OpenSSL and the kernel. */
export function randomHex(bytes: number): string {
  return randomInt(2 ** (8 * bytes) - 1)
    .toString(16)
    .padStart(2 * bytes, '0');
}

import type { Framing } from './read-frame.ts';

// An echo, the same over UDP and TCP:
//
//   0  "WDNS"    4  version    5  kind    6  length of the whole (16 bits)    8  nonce    16  body
//
// Every version keeps this header, so any version is answered. Version 1 ignores the body and replies
// with as many zeros: a request's padding is the only room that a later reply has to say more.

const MAGIC = 0x57444e53;
const VERSION = 1;
const KIND_CODES = { request: 1, reply: 2 } as const;
const HEADER_BYTES = 16;

export const NONCE_BYTES = 8;

export interface Echo {
  kind: keyof typeof KIND_CODES;
  nonce: Buffer;
  paddingBytes: number;
}

export function encodeEcho({ kind, nonce, paddingBytes }: Echo): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES + paddingBytes);
  bytes.writeUInt32BE(MAGIC, 0);
  bytes.writeUInt8(VERSION, 4);
  bytes.writeUInt8(KIND_CODES[kind], 5);
  bytes.writeUInt16BE(bytes.length, 6);
  nonce.copy(bytes, 8, 0, NONCE_BYTES);
  return bytes;
}

export function decodeEcho(bytes: Buffer): Echo | undefined {
  if (bytes.length < HEADER_BYTES || bytes.readUInt32BE(0) !== MAGIC) return undefined;
  if (bytes.readUInt16BE(6) !== bytes.length) return undefined;
  const code = bytes.readUInt8(5);
  if (code !== KIND_CODES.request && code !== KIND_CODES.reply) return undefined;
  return {
    kind: code === KIND_CODES.request ? 'request' : 'reply',
    nonce: bytes.subarray(8, HEADER_BYTES),
    paddingBytes: bytes.length - HEADER_BYTES,
  };
}

export const ECHO_FRAMING: Framing = {
  headerBytes: 8,
  // A stranger's bytes hold no length worth waiting for.
  frameBytes: (header) => (header.readUInt32BE(0) === MAGIC ? header.readUInt16BE(6) : header.length),
};

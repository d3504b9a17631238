import ipaddr from 'ipaddr.js';
import type { Framing } from './read-frame.ts';

// An echo, the same over UDP and TCP:
//
//   0  "WDNS"    4  version    5  kind    6  length of the whole (16 bits)    8  nonce    16  body
//
// Every version keeps this header, so any version is answered. A reply is as long as its request.
// The body is zeros, but for its first 8 bytes where it has them: the identity of whoever sent it.
// In a reply over UDP, the next 16 are the address that the request came from, with IPv4 mapped into IPv6.

const MAGIC = 0x57444e53;
const VERSION = 1;
const KIND_CODES = { request: 1, reply: 2 } as const;
export const HEADER_BYTES = 16;

export const NONCE_BYTES = 8;
export const IDENTITY_BYTES = 8;
const ADDRESS_BYTES = 16;
const SOURCE_AT = HEADER_BYTES + IDENTITY_BYTES;
/** The least padding that leaves room for all that a reply can say. */
export const BODY_BYTES = IDENTITY_BYTES + ADDRESS_BYTES;
const NO_IDENTITY = '00'.repeat(IDENTITY_BYTES);

export interface Echo {
  kind: keyof typeof KIND_CODES;
  nonce: Buffer;
  paddingBytes: number;
  /** In hex. */
  identity?: string;
}

export function encodeEcho({ kind, nonce, paddingBytes, identity }: Echo): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES + paddingBytes);
  bytes.writeUInt32BE(MAGIC, 0);
  bytes.writeUInt8(VERSION, 4);
  bytes.writeUInt8(KIND_CODES[kind], 5);
  bytes.writeUInt16BE(bytes.length, 6);
  nonce.copy(bytes, 8, 0, NONCE_BYTES);
  if (identity && paddingBytes >= IDENTITY_BYTES) bytes.write(identity, HEADER_BYTES, IDENTITY_BYTES, 'hex');
  return bytes;
}

export function decodeEcho(bytes: Buffer): Echo | undefined {
  if (bytes.length < HEADER_BYTES || bytes.readUInt32BE(0) !== MAGIC) return undefined;
  if (bytes.readUInt16BE(6) !== bytes.length) return undefined;
  const code = bytes.readUInt8(5);
  if (code !== KIND_CODES.request && code !== KIND_CODES.reply) return undefined;
  const identity = bytes.toString('hex', HEADER_BYTES, HEADER_BYTES + IDENTITY_BYTES);
  return {
    kind: code === KIND_CODES.request ? 'request' : 'reply',
    nonce: bytes.subarray(8, HEADER_BYTES),
    paddingBytes: bytes.length - HEADER_BYTES,
    identity: identity.length === NO_IDENTITY.length && identity !== NO_IDENTITY ? identity : undefined,
  };
}

/** An agent meets the same few addresses in every round, and parsing one costs more than the rest of an echo. */
const MAX_PARSED = 64;
const parsedAddresses = new Map<string, Buffer>();

function addressBytes(address: string): Buffer {
  const known = parsedAddresses.get(address);
  if (known) return known;
  // ipaddr.js throws on some zones that Node takes.
  const parsed = ipaddr.parse(address.replace(/%.*/, ''));
  const bytes = Buffer.from((parsed instanceof ipaddr.IPv4 ? parsed.toIPv4MappedAddress() : parsed).toByteArray());
  if (parsedAddresses.size >= MAX_PARSED) parsedAddresses.clear();
  parsedAddresses.set(address, bytes);
  return bytes;
}

/** Writes into an encoded reply where its request came from, if it has the room. */
export function noteSource(reply: Buffer, address: string): void {
  if (reply.length >= SOURCE_AT + ADDRESS_BYTES) addressBytes(address).copy(reply, SOURCE_AT);
}

/** The source that a reply notes, unless that is `sentFrom`. An older agent notes none. */
export function otherSource(reply: Buffer, sentFrom: string): string | undefined {
  const noted = reply.subarray(SOURCE_AT, SOURCE_AT + ADDRESS_BYTES);
  if (noted.length < ADDRESS_BYTES || !noted.some(Boolean) || noted.equals(addressBytes(sentFrom))) return undefined;
  return ipaddr.process(ipaddr.fromByteArray([...noted]).toString()).toString();
}

export const ECHO_FRAMING: Framing = {
  headerBytes: 8,
  // A stranger's bytes hold no length worth waiting for.
  frameBytes: (header) => (header.readUInt32BE(0) === MAGIC ? header.readUInt16BE(6) : header.length),
};

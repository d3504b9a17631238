import { randomBytes } from 'node:crypto';
import { authorityProblem, createAuthority, type KeyPair } from './certificates.ts';

export const KEYS_SECRET = 'whydns-keys';

const FORMAT_VERSION = 1;
/** Fits in a header, and is too long to guess. */
const API_TOKEN = /^[\x21-\x7e]{16,1024}$/;

/** What must outlive the aggregator's pod. */
export interface Keys {
  authority: KeyPair;
  apiToken: string;
}

/** The Secret exists and cannot be used. Waiting will not help, and overwriting it could lose a good CA. */
export class UnusableKeysError extends Error {
  readonly problem: string;

  constructor(problem: string, name: string = KEYS_SECRET) {
    const remedy = name === KEYS_SECRET ? 'Repair it, or delete it to have new keys made' : 'Repair it';
    super(`The Secret ${name} cannot be used: ${problem}. ${remedy}.`);
    this.problem = problem;
  }
}

export async function createKeys(): Promise<Keys> {
  return { authority: await createAuthority(), apiToken: randomBytes(32).toString('base64url') };
}

/** As a Secret's `data`. */
export function encodeKeys({ authority, apiToken }: Keys): Record<string, string> {
  const encode = (text: string): string => Buffer.from(text).toString('base64');
  return {
    'format-version': encode(String(FORMAT_VERSION)),
    'ca.crt': encode(authority.certificate),
    'ca.key': encode(authority.key),
    'api-token': encode(apiToken),
  };
}

export function decodeKeys(data: Record<string, string>): Keys {
  function read(key: string): string {
    const value = data[key];
    if (!value) throw new UnusableKeysError(`it has no ${key}`);
    return Buffer.from(value, 'base64').toString();
  }
  const version = Number(read('format-version'));
  if (version > FORMAT_VERSION) {
    throw new UnusableKeysError(`a newer whydns wrote it in format ${version}, and this one reads ${FORMAT_VERSION}`);
  }
  if (version !== FORMAT_VERSION) throw new UnusableKeysError('its format-version is not a known number');
  const authority = { certificate: read('ca.crt'), key: read('ca.key') };
  const problem = authorityProblem(authority);
  if (problem) throw new UnusableKeysError(`in ca.crt and ca.key, ${problem}`);
  const apiToken = read('api-token').trim();
  if (!API_TOKEN.test(apiToken)) throw new UnusableKeysError('api-token is not 16 to 1024 visible ASCII characters');
  return { authority, apiToken };
}

import type { Answer } from 'dns-packet';
import type { Treatment } from './conditions.ts';

export const NXDOMAIN = 3;
export const TTL_S = 30;

export interface Question {
  name: string;
  type: string;
}

export interface Reply {
  rcode?: number;
  authoritative?: boolean;
  answers?: Answer[];
  authorities?: Answer[];
  additionals?: Answer[];
}

/** Undefined for silence. */
export function replyOf(treatment: Treatment, { name, type }: Question): Reply | undefined {
  if (treatment === 'silence') return undefined;
  if (treatment === 'nxdomain') return { rcode: NXDOMAIN };
  return { answers: type === 'A' ? treatment.addresses.map((data) => ({ type, name, ttl: TTL_S, data })) : [] };
}

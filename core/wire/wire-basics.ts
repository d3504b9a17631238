import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Ending } from '../probes/fault.ts';

const MAX_TEXT_CHARACTERS = 600;

/** The other reasons, and any that a newer agent adds, say nothing about the network. */
export const ENDINGS: Partial<Record<Reason, Ending>> = {
  [Reason.ANSWERED]: 'answered',
  [Reason.TIMEOUT]: 'timeout',
  [Reason.REFUSED]: 'refused',
  [Reason.UNREACHABLE]: 'unreachable',
  [Reason.CLOSED]: 'closed',
  [Reason.MALFORMED]: 'malformed',
};

/** Copies what it keeps, since a slice would hold on to the whole. */
export function truncate(text: string, maxCharacters: number): string {
  return text.length <= maxCharacters ? text : Buffer.from(text.slice(0, maxCharacters)).toString();
}

export function clip(text: string): string {
  return truncate(text, MAX_TEXT_CHARACTERS);
}

import type { Dial, Protocol } from './measurement.ts';

export function isAnswered(dial: Dial | undefined): boolean {
  return dial?.ending === 'answered';
}

/** Many UDP programs ignore a datagram that they do not understand, so silence there proves nothing. */
export function hasFailed(dial: Dial | undefined, protocol: Protocol): boolean {
  if (!dial?.ending || isAnswered(dial)) return false;
  return protocol === 'TCP' || dial.ending !== 'timeout';
}

// Control characters, and those that reorder or hide text.
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu;
const HALF_A_PAIR = /\p{Cs}$/u;

/** Text from the cluster as one bounded line that does nothing in a terminal, a header or a log. */
export function plain(text: string, maxCharacters = 1000): string {
  const line = text.replace(UNSAFE, ' ').trim();
  return line.length > maxCharacters ? `${line.slice(0, maxCharacters - 1).replace(HALF_A_PAIR, '')}…` : line;
}

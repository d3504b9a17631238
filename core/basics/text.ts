// Control characters, and those that reorder or hide text.
const UNSAFE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]+/gu;
// JSON.stringify escapes only the first 32 control characters, and a terminal acts on these as well.
const UNESCAPED = /[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}]/gu;
const HALF_A_PAIR = /\p{Cs}$/u;

/** Text from the cluster as one bounded line that does nothing in a terminal, a header or a log. */
export function plain(text: string, maxCharacters = 1000): string {
  const line = text.replace(UNSAFE, ' ').trim();
  return line.length > maxCharacters ? `${line.slice(0, maxCharacters - 1).replace(HALF_A_PAIR, '')}…` : line;
}

/** The same JSON, written so that it does nothing in a terminal. */
export function plainJson(json: string): string {
  const escapeUnits = (text: string): string =>
    text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return json.replace(UNESCAPED, escapeUnits);
}

/** Real evidence nests about ten deep, and a request four. */
const MAX_JSON_DEPTH = 64;

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

/** Says which bound the text passes. It comes before parsing, so that nothing builds or recurses into such a value. */
export function findJsonExcess(json: string, maxValues: number = Number.POSITIVE_INFINITY): string | undefined {
  let depth = 0;
  let values = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (inString) at += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) {
      if (code !== COMMA && ++depth > MAX_JSON_DEPTH) return `nests more than ${MAX_JSON_DEPTH} deep`;
      if (++values > maxValues) return `holds over ${maxValues.toLocaleString('en')} values`;
    }
  }
  return undefined;
}

/** No fewer than `findJsonExcess` counts. It needs no whole value, as it also counts what is within strings. */
export function countJsonValues(json: string): number {
  let values = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === COMMA || code === OPEN_LIST || code === OPEN_OBJECT) values++;
  }
  return values;
}

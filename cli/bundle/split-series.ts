// Parts the JSON text of evidence, as it arrives, into its series and all the rest.

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const OPENING = '"series":[';
/** The evidence is the answer itself, or one of its fields. */
const DEEPEST_LIST = 3;
const BATCH_CHARACTERS = 256 * 1024;

export interface SeriesSplitter {
  add(text: string): void;
  /** The text so far, with an empty list of series. */
  rest(): string;
  /** How many characters it holds. */
  held(): number;
}

/** `onBatch` is given some of the series, as a JSON list. */
export function createSeriesSplitter(onBatch: (list: string) => void): SeriesSplitter {
  let rest = '';
  let batch = '';
  let before = '';
  let depth = 0;
  /** The depth of the list of series, while in it. */
  let listDepth = -1;
  let inString = false;
  let isEscaped = false;

  return {
    rest: () => rest,
    held: () => rest.length + batch.length,
    add(text) {
      let from = 0;
      function endBatch(at: number): void {
        onBatch(`[${batch}${text.slice(from, at)}]`);
        batch = '';
      }
      for (let at = 0; at < text.length; at++) {
        const code = text.charCodeAt(at);
        if (inString) {
          inString = isEscaped || code !== QUOTE;
          isEscaped = !isEscaped && code === BACKSLASH;
        } else if (code === QUOTE) inString = true;
        else if (code === OPEN_LIST || code === OPEN_OBJECT) {
          if (++depth > DEEPEST_LIST || listDepth > 0) continue;
          if (!(before + text.slice(Math.max(0, at - OPENING.length), at + 1)).endsWith(OPENING)) continue;
          rest += text.slice(from, at + 1);
          from = at + 1;
          listDepth = depth;
        } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) {
          if (depth-- !== listDepth) continue;
          endBatch(at);
          from = at;
          listDepth = -1;
        } else if (code === COMMA && depth === listDepth && batch.length + at - from >= BATCH_CHARACTERS) {
          endBatch(at);
          from = at + 1;
        }
      }
      if (listDepth > 0) batch += text.slice(from);
      else rest += text.slice(from);
      before = (before + text.slice(-OPENING.length)).slice(-OPENING.length);
    },
  };
}

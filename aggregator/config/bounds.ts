// What would overflow the YAML library's stack, or keep it busy for minutes, is refused before it builds anything.
import { CST, Lexer, Parser } from 'yaml';

const MAX_NESTING = 32;
export const MAX_ALIASES = 100;
/** The library compares each key with all before it. A section of ours has about ten. */
const MAX_KEYS = 100;
/** The longest list that a key takes has 1,000. */
const MAX_ENTRIES = 2000;

function excessIn({ stack }: Parser): string | undefined {
  // The stack also holds the document, and the value that is being read.
  if (stack.length > MAX_NESTING + 2) return `nests deeper than ${MAX_NESTING} levels`;
  for (const token of stack) {
    if (!('items' in token)) continue;
    const isMap = token.type === 'block-map' || (token.type === 'flow-collection' && token.start.source === '{');
    const limit = isMap ? MAX_KEYS : MAX_ENTRIES;
    if (token.items.length > limit) return `has over ${limit} ${isMap ? 'keys in one section' : 'entries in one list'}`;
  }
  return undefined;
}

/** The first bound that the text passes, with its line. */
export function findExcess(text: string): string | undefined {
  let line = 1;
  let aliases = 0;
  const parser = new Parser(() => line++);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (CST.tokenType(lexeme) === 'alias') aliases++;
    const excess = aliases > MAX_ALIASES ? `has over ${MAX_ALIASES} aliases` : excessIn(parser);
    if (excess) return `line ${line}: the file ${excess}`;
  }
  return undefined;
}

// Names as people paste them, and lists of them as people save them.
import { isBadTarget, NO_NAME, readTarget } from '../../core/basics/target.ts';
import { CliError } from '../terminal/exit.ts';

export const MAX_NAMES = 1000;
export const MAX_LIST_BYTES = 1024 * 1024;
const MAX_PROBLEMS_SHOWN = 10;

export interface AskedName {
  name: string;
  /** It had a final dot, so no search domain applies. */
  absolute: boolean;
  /** Where HTTPS is tried, if that is not the usual port. */
  httpsPort?: number;
}

const NAME_RULES = 'up to 253 characters, in labels of 1 to 63 letters, digits, hyphens or underscores';

/** The name, or why there is none. */
function readName(text: string): AskedName | string {
  const read = readTarget(text);
  const subject = isBadTarget(read) ? read.subject : `"${read.host}"`;
  if (text.includes('\ufffd')) return `${subject} is not valid UTF-8; save the list as UTF-8`;
  // A second URL on the line would pass for the path of the first. Only KEY=VALUE strings have spaces.
  if ((/\s/.test(text.trim()) && !/^[a-z ]+=/i.test(text)) || (isBadTarget(read) && /[,;]/.test(text)))
    return `${subject} holds a space or a separator; give the names one by one`;
  if (isBadTarget(read)) return `${subject} ${read.flaw === NO_NAME ? `is not a DNS name: ${NAME_RULES}` : read.flaw}`;
  if (read.isAddress) return `${subject} is an address, not a name`;
  const { host: name, absolute, port, scheme = 'https' } = read;
  return { name, absolute, httpsPort: scheme === 'https' && port !== 80 && port !== 443 ? port : undefined };
}

function readAll(entries: { text: string; where: string }[]): AskedName[] {
  const names: AskedName[] = [];
  const problems: string[] = [];
  for (const { text, where } of entries) {
    const read = readName(text);
    if (typeof read === 'string') problems.push(`${where}${read}.`);
    else names.push(read);
    if (problems.length === MAX_PROBLEMS_SHOWN) break;
  }
  const [first, ...rest] = problems;
  if (first) throw new CliError(first, ...rest);
  return names;
}

export function namesFromArguments(texts: string[]): AskedName[] {
  return readAll(texts.map((text) => ({ text, where: '' })));
}

/** Without a byte order mark, UTF-16 shows by the zero byte beside its first character. */
function decode(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || second === 0) return new TextDecoder('utf-16le').decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0) return new TextDecoder('utf-16be').decode(bytes);
  return bytes.toString('utf8');
}

export function namesFromList(bytes: Buffer, label: string): AskedName[] {
  const lines = decode(bytes)
    .split(/\r\n|\r|\n/)
    .map((line, index) => ({
      // trim() takes a byte order mark too, which joined files have in their middle.
      text: line.replace(/(^|\s)(#|;|\/\/).*/, '').trim(),
      where: `${label}, line ${index + 1}: `,
    }));
  const names = readAll(lines.filter(({ text }) => text !== ''));
  if (names.length === 0) throw new CliError(`There is no name in ${label}.`);
  return names;
}

/** Each name once, as it was first given. */
export function distinctNames(all: AskedName[]): AskedName[] {
  const byName = new Map<string, AskedName>();
  for (const asked of all) if (!byName.has(asked.name)) byName.set(asked.name, asked);
  if (byName.size === 0) throw new CliError('Give at least one name, or a list with --file.');
  if (byName.size > MAX_NAMES) {
    throw new CliError(`${byName.size} names are over the limit of ${MAX_NAMES}. Split the list.`);
  }
  return [...byName.values()];
}

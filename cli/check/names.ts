// Names as people paste them, and lists of them as people save them.
import { isIpAddress, normalizeName } from '../../core/basics/names.ts';
import { plain } from '../../core/basics/text.ts';
import { CliError } from '../terminal/exit.ts';

export const MAX_NAMES = 1000;
export const MAX_LIST_BYTES = 1024 * 1024;
/** Room for a long URL. */
const MAX_ENTRY_CHARACTERS = 8192;
const MAX_PROBLEMS_SHOWN = 10;

export interface AskedName {
  name: string;
  /** It had a final dot, so no search domain applies. */
  absolute: boolean;
}

function hostOf(entry: string): string {
  const [authority = ''] = entry.replace(/^[a-z][a-z0-9+.-]*:\/\//i, '').split(/[/?#]/, 1);
  return authority.slice(authority.lastIndexOf('@') + 1);
}

/** The name, or why there is none. */
function readName(text: string): AskedName | string {
  if (text.length > MAX_ENTRY_CHARACTERS) return `is over ${MAX_ENTRY_CHARACTERS} characters long`;
  const entry = text.trim().replace(/^(["'])(.*)\1$/, '$2');
  const withPort = hostOf(entry);
  const host = withPort.replace(/:\d{1,5}$/, '');
  if (entry.includes('\ufffd')) return 'is not valid UTF-8; save the list as UTF-8';
  if (/\s/.test(entry) || /[,;]/.test(host)) return 'holds a space or a separator; give the names one by one';
  if (isIpAddress(withPort) || isIpAddress(host.replace(/^\[(.*)\]$/, '$1'))) return 'is an address, not a name';
  if (host.startsWith('*.')) return 'is a wildcard; give a name that it covers';
  const name = normalizeName(host);
  if (name === undefined) {
    return 'is not a DNS name: up to 253 characters, in labels of 1 to 63 letters, digits, hyphens or underscores';
  }
  return { name, absolute: host.endsWith('.') };
}

function readAll(entries: { text: string; where: string }[]): AskedName[] {
  const names: AskedName[] = [];
  const problems: string[] = [];
  for (const { text, where } of entries) {
    const read = readName(text);
    // What comes before an @ may be a password.
    const shown = (): string => plain(text.slice(0, MAX_ENTRY_CHARACTERS).replace(/^.*@/, '…@'), 80);
    if (typeof read === 'string') problems.push(`${where}"${shown()}" ${read}.`);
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

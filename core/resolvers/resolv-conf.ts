import { isIP } from 'node:net';

export type ResolverName = 'glibc' | 'musl' | 'go';

export const RESOLVERS: readonly ResolverName[] = ['glibc', 'musl', 'go'];

export interface ResolverConfig {
  nameservers: string[];
  /** Lower case, with no final dot. A lone dot is kept as '.'. */
  search: string[];
  ndots: number;
  timeoutMs: number;
  attempts: number;
  /** Lines that this resolver drops for their length. */
  droppedLines: string[];
  rotate: boolean;
  /** AAAA is asked only once A is done. */
  singleRequest: boolean;
  /** glibc: the same, with a new socket for AAAA. */
  reopen: boolean;
  /** glibc: AAAA is never asked. */
  noAaaa: boolean;
  /** glibc: a name with no dot is not tried bare after the search list. */
  noTldQuery: boolean;
}

interface Dialect {
  separator: RegExp;
  readsIndented: boolean;
  maxLineBytes: number;
  defaultServers: readonly string[];
  /** The search list that a line sets, or undefined where it leaves the list alone. */
  searchList: (keyword: 'search' | 'domain', words: string[]) => string[] | undefined;
  applyOptions: (config: ResolverConfig, words: string[]) => void;
}

const MAX_NAMESERVERS = 3;
const MAX_NDOTS = 15;
/** Go has no caps of its own, but its number parser saturates here. */
const GO_MAX_NUMBER = 0xffffff;

const DIALECTS: Record<ResolverName, Dialect> = {
  glibc: {
    // A carriage return is not a separator, so it spoils the last word of its line.
    separator: /[ \t]+/,
    readsIndented: false,
    maxLineBytes: Number.POSITIVE_INFINITY,
    defaultServers: ['127.0.0.1'],
    searchList: (keyword, words) => {
      if (words.length === 0) return undefined;
      return keyword === 'domain' ? words.slice(0, 1) : words;
    },
    applyOptions: applyGlibcOptions,
  },
  musl: {
    separator: /[ \t\r\v\f]+/,
    readsIndented: false,
    maxLineBytes: 254,
    defaultServers: ['127.0.0.1'],
    searchList: (_keyword, words) => words,
    applyOptions: applyMuslOptions,
  },
  go: {
    separator: /[ \t\r]+/,
    readsIndented: true,
    maxLineBytes: Number.POSITIVE_INFINITY,
    defaultServers: ['127.0.0.1', '::1'],
    searchList: (keyword, words) => {
      if (keyword === 'search') return words;
      return words.length === 0 ? undefined : words.slice(0, 1);
    },
    applyOptions: applyGoOptions,
  },
};

/** Reads a resolv.conf as the given resolver does. Any text is accepted, as it is by the real ones. */
export function parseResolvConf(text: string, resolver: ResolverName): ResolverConfig {
  const dialect = DIALECTS[resolver];
  const config = defaultConfig();
  for (const line of text.split('\n')) {
    if (Buffer.byteLength(line) > dialect.maxLineBytes) {
      config.droppedLines.push(line);
      continue;
    }
    const fields = line.split(dialect.separator);
    if (fields[0] === '' && !dialect.readsIndented) continue;
    // Comments need no case of their own: they are lines with an unknown keyword.
    const [keyword, ...words] = fields.filter((field) => field !== '');
    if (keyword === 'nameserver') {
      const address = words[0] ?? '';
      if (isIP(address) !== 0 && config.nameservers.length < MAX_NAMESERVERS) config.nameservers.push(address);
    } else if (keyword === 'search' || keyword === 'domain') {
      config.search = dialect.searchList(keyword, words)?.map(normalizeSuffix) ?? config.search;
    } else if (keyword === 'options') {
      dialect.applyOptions(config, words);
    }
  }
  if (config.nameservers.length === 0) config.nameservers = [...dialect.defaultServers];
  return config;
}

function defaultConfig(): ResolverConfig {
  return {
    nameservers: [],
    search: [],
    ndots: 1,
    timeoutMs: 5000,
    attempts: 2,
    droppedLines: [],
    rotate: false,
    singleRequest: false,
    reopen: false,
    noAaaa: false,
    noTldQuery: false,
  };
}

function normalizeSuffix(suffix: string): string {
  return suffix === '.' ? suffix : suffix.toLowerCase().replace(/\.$/, '');
}

function applyGlibcOptions(config: ResolverConfig, words: string[]): void {
  for (const word of words) {
    if (word.startsWith('ndots:')) config.ndots = optionNumber(word, 0, MAX_NDOTS);
    else if (word.startsWith('timeout:')) config.timeoutMs = optionNumber(word, 0, 30) * 1000;
    else if (word.startsWith('attempts:')) config.attempts = optionNumber(word, 0, 5);
    else if (word.startsWith('rotate')) config.rotate = true;
    else if (word.startsWith('no-aaaa')) config.noAaaa = true;
    else if (/^no[-_]tld[-_]query/.test(word)) config.noTldQuery = true;
    else if (word.startsWith('single-request')) {
      config.singleRequest = true;
      config.reopen ||= word.startsWith('single-request-reopen');
    }
  }
}

/** musl looks for each option once in the whole line, so within a line the first one wins. */
function applyMuslOptions(config: ResolverConfig, words: string[]): void {
  const line = words.join(' ');
  const read = (option: string, max: number): number | undefined => {
    const digits = new RegExp(`${option}:(\\d*)`).exec(line)?.[1];
    return digits ? Math.min(Number(digits), max) : undefined;
  };
  config.ndots = read('ndots', MAX_NDOTS) ?? config.ndots;
  config.timeoutMs = (read('timeout', 60) ?? config.timeoutMs / 1000) * 1000;
  config.attempts = read('attempts', 10) ?? config.attempts;
}

function applyGoOptions(config: ResolverConfig, words: string[]): void {
  for (const word of words) {
    if (word.startsWith('ndots:')) config.ndots = optionNumber(word, 0, MAX_NDOTS);
    else if (word.startsWith('timeout:')) config.timeoutMs = optionNumber(word, 1, GO_MAX_NUMBER) * 1000;
    else if (word.startsWith('attempts:')) config.attempts = optionNumber(word, 1, GO_MAX_NUMBER);
    else if (word === 'rotate') config.rotate = true;
    else if (word === 'single-request' || word === 'single-request-reopen') config.singleRequest = true;
  }
}

/** The digits after an option's colon. None at all read as zero. */
function optionNumber(word: string, min: number, max: number): number {
  const digits = /^[a-z]+:(\d*)/.exec(word)?.[1];
  return Math.min(Math.max(Number(digits ?? 0), min), max);
}

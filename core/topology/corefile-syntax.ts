// A Corefile as blocks, plugins and options, each with its line, so that a finding can point at one.
import { memoized } from '../basics/collections.ts';
import type { DnsPod, Inventory } from '../cluster/inventory.ts';
import type { DnsServer } from '../probes/probe.ts';

/** The words of one line, and the entries between the braces that follow them. */
export interface Entry {
  line: number;
  words: string[];
  inner: Entry[];
}

export interface Syntax {
  /** The server blocks. Their inner entries are plugins, and those of a plugin are its options. */
  blocks: Entry[];
  /** The block that is still open where the file ends, if CoreDNS is sure to reject that. */
  unclosed?: Entry;
}

// A quoted word may hold spaces, braces and line ends.
const TOKEN = /"(?:[^"\\]|\\.)*"|#[^\n]*|[^\s#]+|\n/gs;

/** Gives each word and brace with the number of its line. Comments are left out. */
export function* tokensOf(text: string): Generator<[word: string, line: number]> {
  let line = 1;
  for (const [word] of text.matchAll(TOKEN)) {
    if (word !== '\n' && !word.startsWith('#')) yield [word, line];
    if (word.includes('\n')) line += word.split('\n').length - 1;
  }
}

export function parseSyntax(text: string): Syntax {
  const blocks: Entry[] = [];
  const open: Entry[] = [];
  let current: Entry | undefined;
  let last = '';
  for (const [word, line] of tokensOf(text)) {
    const siblings = open.at(-1)?.inner ?? blocks;
    if (word === '}') open.pop();
    else if (word === '{') open.push(current ?? { line, words: [], inner: [] });
    else if (current && (current.line === line || last.endsWith(','))) current.words.push(word);
    else {
      current = { line, words: [word], inner: [] };
      siblings.push(current);
    }
    if (word === '{' || word === '}') current = undefined;
    last = word;
  }
  // CoreDNS lets the last brace of a file close both a plugin and its block.
  return { blocks, unclosed: last === '}' ? undefined : open[0] };
}

const parsedFor = memoized((pods: DnsPod[]) => {
  const byText = new Map<string, Syntax>();
  const byPod = new Map<string | undefined, Syntax>();
  for (const { name, corefile } of pods) {
    if (!corefile) continue;
    const syntax = byText.get(corefile) ?? parseSyntax(corefile);
    byText.set(corefile, syntax);
    byPod.set(name, syntax);
  }
  return byPod;
});

/** Undefined where the pod's Corefile cannot be read. Pods that share a Corefile get the same object. */
export const syntaxOf = ({ dnsPods }: Inventory, { pod }: Pick<DnsServer, 'pod'>): Syntax | undefined =>
  parsedFor(dnsPods).get(pod);

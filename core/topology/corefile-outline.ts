// What of a Corefile may leave the cluster, in a bundle or in a finding.
import { type Entry, tokensOf } from './corefile-syntax.ts';

// The directives whose arguments diagnosis reads. Others, such as route53 and etcd, may hold credentials.
const HARMLESS = new Set([
  ...['forward', 'policy', 'except', 'prefer_udp', 'cache', 'success', 'denial', 'serve_stale', 'autopath'],
  ...['kubernetes', 'ttl', 'namespaces', 'fallthrough', 'prometheus', 'bind', 'hosts', 'template', 'match', 'file'],
  'lameduck',
]);
const PLUGIN_NAME = /^[a-z][a-z0-9_]{0,23}$/i;
const MAX_QUOTED = 100;

/** Keeps the blocks, the plugins' names and the harmless lines, each on its own line and with its indent. */
export function outline(corefile: string, alsoHarmless?: RegExp): string {
  const lines: string[][] = [];
  let depth = 0;
  let keepsWords = false;
  let startsEntry = true;
  for (const [word, line] of tokensOf(corefile)) {
    const isBrace = word === '{' || word === '}';
    const isFirst = startsEntry || lines.length < line;
    while (lines.length < line) lines.push([]);
    if (isFirst) keepsWords = depth === 0 || HARMLESS.has(word) || Boolean(alsoHarmless?.test(word));
    const isName = isFirst && depth === 1 && PLUGIN_NAME.test(word);
    if (isBrace || keepsWords || isName) lines[line - 1]?.push(word.replaceAll('\n', ' '));
    if (isBrace) depth += word === '{' ? 1 : -1;
    startsEntry = isBrace;
  }
  const indents = corefile.split('\n').map((line) => /^[ \t]*/.exec(line)?.[0]);
  return lines.map((words, index) => (words.length > 0 ? `${indents[index] ?? ''}${words.join(' ')}` : '')).join('\n');
}

/** Gives "line 5 (kubernetes cluster.local)". Of a plugin that may hold credentials, it gives only the name. */
export function cite({ line, words }: Entry, isBlock = false): string {
  const [name = ''] = words;
  const shown = isBlock || HARMLESS.has(name) ? words.join(' ') : PLUGIN_NAME.test(name) ? name : '';
  return `line ${line}${shown && ` (${shown.slice(0, MAX_QUOTED)})`}`;
}

// The runbooks, made fit to read where the repository is not at hand.
import { readRunbookFiles } from './runbook-files.mjs';

export interface Runbook {
  code: string;
  summary: string;
  /** Markdown with no links. */
  text: string;
}

const LINK = /\[([^\]]+)\]\(([^)\s]+)\)/g;

function unlink(_: string, words: string, target: string): string {
  if (/^https?:/.test(target)) return `${words} (${target})`;
  const code = /^([a-z0-9-]+)\.md/.exec(target)?.[1];
  return code && !words.includes(code) ? `${words} (\`whydns runbook ${code}\`)` : words;
}

export function loadRunbooks(): Runbook[] {
  const { README = '', ...pages } = readRunbookFiles();
  const shells = README.split(/^(?=## )/m).find((section) => section.startsWith('## Shells')) ?? '';
  return Object.entries(pages).map(([code, page]) => ({
    code,
    summary: page.split(/\r?\n/)[2] ?? '',
    text: (/(pod|host)\s+shell/.test(page) ? `${page}\n${shells}` : page)
      .replaceAll('\r', '')
      .replace(LINK, unlink)
      .trimEnd(),
  }));
}

// The two lists of all causes follow from the causes' own files and runbooks, so that nobody edits them by hand.
import { readdirSync, readFileSync } from 'node:fs';

const ROOT = new URL('..', import.meta.url);
const INDEX = 'core/causes/index.ts';
const TABLE_PAGE = 'docs/causes/README.md';
const TABLE_ROWS = /(?:^\| \[`[a-z0-9-]+`\].*\n)+/m;

const read = (path: string): string => readFileSync(new URL(path, ROOT), 'utf8');
const namesIn = (folder: string, pattern: RegExp): string[] =>
  readdirSync(new URL(folder, ROOT))
    .flatMap((file) => pattern.exec(file)?.[1] ?? [])
    .sort();

function rowOf(code: string): string {
  const [, inShort, severity] = /^# .+\n\n(.+)\n\nSeverity: (.+)\.\n/.exec(read(`docs/causes/${code}.md`)) ?? [];
  if (!severity) throw new Error(`docs/causes/${code}.md must open with a one-line summary, and then "Severity: …".`);
  return `| [\`${code}\`](${code}.md) | ${severity} | ${inShort} |\n`;
}

/** What each generated file should hold, by its address. */
export function causeLists(): Map<URL, string> {
  const exports = namesIn('core/causes', /^(?!index\.)([a-z0-9-]+)\.ts$/).map(
    (code) => `export * from './${code}.ts';\n`,
  );
  const rows = namesIn('docs/causes', /^([a-z0-9-]+)\.md$/).map(rowOf);
  return new Map([
    [new URL(INDEX, ROOT), `// Written by \`npm run generate:causes\`.\n${exports.join('')}`],
    [new URL(TABLE_PAGE, ROOT), read(TABLE_PAGE).replace(TABLE_ROWS, () => rows.join(''))],
  ]);
}

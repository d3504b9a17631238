import { wrap } from '../cli/terminal/terminal.ts';
import type { Finding } from '../core/report/report.ts';

const LABEL_WIDTH = 12;
const MAX_COLUMNS = 110;
const MIN_COLUMNS = 50;

/** A label, and beside it each text on lines of its own. */
export function printRow(label: string, ...texts: string[]): void {
  const columns = Math.max(MIN_COLUMNS, Math.min(MAX_COLUMNS, process.stdout.columns || MAX_COLUMNS));
  const [bullet, indent] = texts.length > 1 ? ['- ', '  '] : ['', ''];
  const lines = texts.flatMap((text) =>
    wrap(text, columns - LABEL_WIDTH - bullet.length).map((line, index) => (index === 0 ? bullet : indent) + line),
  );
  for (const [index, line] of lines.entries())
    console.log((index === 0 ? `  ${label}` : '').padEnd(LABEL_WIDTH) + line);
}

export function printFinding({ code, severity, nodes, names, summary, evidence, fix }: Finding, took: string): void {
  printRow('Found', `${code} (${severity}), in ${took}`);
  printRow('Blames', [...new Set([...nodes, ...names])].join(', ') || 'the whole cluster');
  printRow('Summary', summary);
  printRow('Evidence', ...evidence);
  printRow('Fix', fix);
}

import { plain } from '../../core/basics/text.ts';
import { isTypo } from '../../core/basics/typos.ts';
import { loadRunbooks, type Runbook } from '../../runtime/runbooks.ts';
import { CliError } from '../terminal/exit.ts';
import { type OutputOptions, printJson } from '../terminal/output.ts';
import { hanging, painter } from '../terminal/terminal.ts';

const MAX_SUGGESTIONS = 5;

/** People paste a code with its punctuation, a finding's id, or the path or URL of a runbook. */
function codeIn(typed: string): string {
  const text = typed.trim().toLowerCase().replace(/[_ ]/g, '-');
  return (/([a-z0-9-]+)\.md(?:$|[^a-z0-9.])/.exec(text) ?? /([a-z0-9][a-z0-9-]*)/.exec(text))?.[1] ?? '';
}

function nearMisses(code: string, codes: string[]): string[] {
  const typos = codes.filter((each) => isTypo(code, each));
  if (typos.length > 0) return typos;
  const words = code.split('-').filter(Boolean);
  const shared = (each: string): number =>
    words.filter((word) => each.split('-').some((other) => other === word || isTypo(word, other))).length;
  const most = Math.max(1, ...codes.map(shared));
  return codes.filter((each) => shared(each) === most);
}

function find(typed: string, runbooks: Runbook[]): Runbook {
  const code = codeIn(typed);
  const found = runbooks.find((each) => each.code === code);
  if (found) return found;
  const near = nearMisses(
    code,
    runbooks.map((each) => each.code),
  ).slice(0, MAX_SUGGESTIONS);
  throw new CliError(
    `There is no runbook for "${plain(typed, 100)}".`,
    ...(near.length > 0 ? [`Did you mean ${near.join(' or ')}?`] : []),
    'To list the codes, run: whydns runbook',
  );
}

export function printRunbook(typed: string | undefined, { output }: OutputOptions): void {
  const runbooks = loadRunbooks();
  const runbook = typed === undefined ? undefined : find(typed, runbooks);
  if (output === 'json') {
    printJson(runbook ?? { runbooks: runbooks.map(({ code, summary }) => ({ code, summary })) });
    return;
  }
  const paint = painter();
  const lines = runbook
    ? runbook.text.split('\n').map((line) => (line.startsWith('## ') ? paint(line, 'bold') : line))
    : runbooks.flatMap(({ code, summary }) => [paint(code, 'bold'), ...hanging('  ', summary)]);
  process.stdout.write(`${lines.join('\n')}\n`);
}

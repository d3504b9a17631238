// How a command that has no result ends: with exit code 2, and its error as text and perhaps as JSON.
import { parseArgs } from 'node:util';
import { CommanderError } from 'commander';
import { plain } from '../../core/basics/text.ts';
import { VERSION } from '../../proto/version.ts';
import { CliError, EXIT } from './exit.ts';
import { printJson } from './output.ts';
import { painter } from './terminal.ts';

/** Read apart from the other flags, since a bad one may stop commander before it reaches this one. */
function asksForJson(args: string[]): boolean {
  const options = { output: { type: 'string', short: 'o', multiple: true } } as const;
  const { output = [] } = parseArgs({ args, options, strict: false }).values;
  return (
    output
      .findLast((format) => /^=?(json|text)$/.test(String(format)))
      ?.toString()
      .endsWith('json') ?? false
  );
}

export function linesOf(error: unknown): string[] {
  if (error instanceof CliError) return [error.message, ...error.details];
  if (!(error instanceof CommanderError))
    return `This is a bug in whydns ${VERSION}.\n${error instanceof Error ? error.stack : error}`.split('\n');
  if (error.code === 'commander.help') return ['Name a command. "whydns --help" lists them.'];
  return error.message.replace(/^error: /, '').split('\n');
}

/** `args` are the command's own. Without them, nothing goes to standard output. */
export function fail(error: unknown, args: string[] = []): void {
  const isCommanders = error instanceof CommanderError;
  // Node's own code for a crash is 1, which would read as a verdict.
  process.exitCode = isCommanders && error.exitCode === 0 ? 0 : EXIT.unknown;
  if (process.exitCode === 0) return;
  const lines = linesOf(error).map((line) => plain(line, 2000));
  // commander has printed its own already.
  if (!isCommanders)
    process.stderr.write(`${painter(process.stderr)('error:', 'bold', 'red')} ${lines.join('\n  ')}\n`);
  if (asksForJson(args)) printJson({ error: lines[0], details: lines.slice(1), verdict: 'unknown' });
}

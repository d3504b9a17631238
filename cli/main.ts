#!/usr/bin/env node
import { fail, run } from './program.ts';
import { CliError } from './terminal/exit.ts';

process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});
// A reader such as `head` may leave early, which changes no verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(new CliError(`Cannot write the result: ${error.message}`));
});

await run(process.argv.slice(2));

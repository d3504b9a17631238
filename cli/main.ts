#!/usr/bin/env node
import { run } from './program.ts';
import { CliError } from './terminal/exit.ts';
import { fail } from './terminal/failure.ts';

const args = process.argv.slice(2);

process.on('uncaughtException', (error) => {
  fail(error, args);
  process.exit();
});
// A reader such as `head` may leave early, which changes no verdict.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(new CliError(`Cannot write the result: ${error.message}`));
});
// Nor may a closed stderr end a command that still has something to remove.
process.stderr.on('error', () => {});

await run(args);
// A proxy that never answers would keep its connection, and so this process, alive.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((sent) => stream.write('', sent))));
setImmediate(() => process.exit());

import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { command, PLACEHOLDER, shownCommands } from './shell.ts';

const PIECES = [
  ...' \'"`$\\;&|<>(){}[]*?~#!=-+@.\n\t\0é\u202e',
  '$(canary)',
  '`canary`',
  ';canary;',
  '$PATH',
  'web',
  '{a,b}',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));

test.each(['/bin/sh', '/bin/bash'])('%s passes each value on as one argument, and never as an option', (shell) => {
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'kubectl'), '#!/bin/sh\nprintf "%s\\t" "$@"; echo\n', { mode: 0o755 });
  writeFileSync(join(folder, 'canary'), '#!/bin/sh\n: > ran\n', { mode: 0o755 });
  const rows = fc.sample(fc.tuple(hostile, hostile, hostile), { seed: 16, numRuns: 200 });
  const script = rows.map(([a, b, c]) => command`kubectl -n ${a} get ${[b]} key=${c}`).join('\n');
  const printed = execFileSync(shell, ['-c', script], {
    cwd: folder,
    env: { PATH: folder },
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });

  const received = printed
    .split('\n')
    .slice(0, -1)
    .map((line) => line.split('\t').slice(0, -1));
  const passed = (value) => (/^$|^[-+@]|[^ -~]|\\| {2}/.test(value) ? PLACEHOLDER : value);
  expect(received).toEqual(rows.map(([a, b, c]) => ['-n', passed(a), 'get', passed(b), `key=${passed(c)}`]));
  expect(rows.flat().filter((value) => passed(value).includes('canary')).length).toBeGreaterThan(30);
  expect(readdirSync(folder).sort()).toEqual(['canary', 'kubectl']);
});

test('ordinary names stay bare, and a final dot is quoted', () => {
  expect(command`kubectl -l ${'app.kubernetes.io/name=web,a=b'} ${['a-0', 53]} ${'web.'}`).toBe(
    "kubectl -l app.kubernetes.io/name=web,a=b a-0 53 'web.'",
  );
});

test('a command that would have to be shortened or cleaned is left out', () => {
  expect(shownCommands(['a', 'a', `echo '${'x'.repeat(1000)}'`, 'b\nc'])).toEqual(['a']);
});

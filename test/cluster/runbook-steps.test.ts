import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { loadRunbooks } from '../../runtime/runbooks.ts';
import { fill, stepsOf } from './runbook-steps.ts';

const runbooks = loadRunbooks();

test('each step goes to the shell that the text names', () => {
  const steps = stepsOf(runbooks.find(({ code }) => code === 'overlay-broken').text);
  expect(steps.map(({ shell, script }) => `${shell} ${script.split(' ')[0]}`)).toEqual([
    'own kubectl',
    'own kubectl',
    'pod nc',
    'pod dig',
    'host nc',
    'host iptables-save',
    'host nft',
  ]);
});

test('placeholders are filled in, and variables and record types are left alone', () => {
  expect(fill('dig @DNS_POD_IP AAAA a$RANDOM.ZONE.', { DNS_POD_IP: '10.0.0.1' })).toEqual({
    script: 'dig @10.0.0.1 AAAA a$RANDOM.ZONE.',
    lacking: ['ZONE'],
  });
});

test('every runbook has steps, and the shell can parse them all', () => {
  expect(runbooks.filter(({ text }) => stepsOf(text).length === 0)).toEqual([]);
  const input = runbooks.flatMap(({ text }) => stepsOf(text).map(({ script }) => script)).join('\n');
  execFileSync('bash', ['--norc', '-n'], { input });
});

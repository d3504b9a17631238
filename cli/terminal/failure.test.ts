import { devNull } from 'node:os';
import { expect, test } from 'vitest';
import { whydns } from '../../test/cli/whydns.ts';

test.each([
  ['status --kubeconfig absent -o json', 'Cannot read the kubeconfig'],
  [`sweep --kubeconfig ${devNull} --request-timeout 1m30s -ojson -nshop`, 'No cluster is configured'],
  [`--output=json bundle - --kubeconfig ${devNull}`, 'No cluster is configured'],
  ['diagnose absent -o=json', 'Cannot read absent'],
  ['check --output json', 'Give at least one name'],
  ['explain -o json', "missing required argument 'name'"],
  ['explain db --pod a/b --node n -o json', 'cannot be used with'],
  ['status --request-timeout soon -o json', 'Give a time'],
  ['status --nope -o json', "unknown option '--nope'"],
  ['status -o json --context', 'argument missing'],
  ['stauts -o json', "unknown command 'stauts'"],
  ['-o json', 'unknown option'],
])('%s prints its error as JSON', async (line, error) => {
  const { code, json, stderr } = await whydns(...line.split(' '));
  expect(json()).toEqual({ error: expect.stringContaining(error), details: expect.any(Array), verdict: 'unknown' });
  expect([code, stderr]).toEqual([2, expect.stringContaining(error)]);
});

test.each(['diagnose absent', 'diagnose absent -o json -o text', 'diagnose -- -ojson'])(
  '%s prints none',
  async (line) => {
    expect(await whydns(...line.split(' '))).toMatchObject({ code: 2, stdout: '' });
  },
);

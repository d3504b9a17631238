import { expect, test } from 'vitest';
import { CAUSES } from '../../core/findings/catalogue.ts';
import { whydns } from '../../test/cli/whydns.ts';

test.each([
  'overlay-broken',
  ' Overlay-Broken: ',
  'OVERLAY_BROKEN',
  'overlay-broken/IPv6',
  'overlay-broken/shop.md.example.com',
  'docs/causes/overlay-broken.md',
  'https://example.com/blob/main/docs/causes/overlay-broken.md#fix-it',
])('"%s" prints the runbook, with its shells and no links', async (typed) => {
  const { code, stdout } = await whydns('runbook', typed);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^# overlay-broken\n.*nft list ruleset.*## Fix it.*## Shells/s);
  expect(stdout).not.toContain('](');
});

test.each([
  ['overlay-brokn', 'Did you mean overlay-broken?'],
  ['mtu', 'Did you mean mtu-blackhole?'],
  ['../../README', 'To list the codes'],
  ['constructor', 'To list the codes'],
])('"%s" is refused', async (typed, hint) => {
  expect(await whydns('runbook', typed)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(hint) });
});

test('with no code it lists every cause', async () => {
  const { runbooks } = (await whydns('runbook', '-o', 'json')).json();
  expect(runbooks.map(({ code }) => code)).toEqual(expect.arrayContaining(CAUSES.map(({ code }) => code)));
});

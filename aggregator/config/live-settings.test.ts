import { pino } from 'pino';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { createLiveSettings } from './live-settings.ts';

const GOOD = 'intervals: {round: 10s}';
const BAD = 'intervals: {round: soon}';

function start(lastGood = '') {
  let text: string | undefined;
  const live = createLiveSettings(DEFAULT_SETTINGS, () => text, lastGood, pino({ level: 'silent' }));
  function given(next) {
    text = next;
    return live.current();
  }
  return { given, lastGood: live.lastGood };
}

test('the last good config stays in force, across a restart too, until there is none', () => {
  const first = start();
  expect(first.given(GOOD)).toBe(first.given(GOOD));
  const rejected = { roundMs: 10_000, configProblems: [expect.stringContaining('intervals.round')] };
  expect(first.given(BAD)).toMatchObject(rejected);

  const second = start(first.lastGood());
  expect(second.given(undefined)).toMatchObject({ roundMs: 10_000, configProblems: [] });
  expect(second.given(BAD)).toMatchObject(rejected);
  expect(second.given('')).toEqual(DEFAULT_SETTINGS);
  expect(second.lastGood()).toBe('');
});

test('an air gap overrides the outside name and resolvers', () => {
  const settings = start().given('{airGap: true, outsideName: a.test, outsideResolvers: [192.0.2.1]}');
  expect(settings).toMatchObject({ outsideName: null, publicResolvers: [] });
});

test('a stored config of 0.1 loads without its faulty mutes, which are reported, after every restart', () => {
  const stored = `${GOOD}
excludedNamespaces: [007]
mutes:
- {code: packet-loss, node: , reason: all nodes}
- {node: n1, reason: sound}
- {node: n2, reason: for ever, until: }`;
  const inForce = { roundMs: 10_000, excludedNamespaces: ['007'], mutes: [{ node: 'n1', reason: 'sound' }] };
  const configProblems = [expect.stringMatching(/mutes.0..node .* is empty/), expect.stringMatching(/mutes.2..until/)];
  const first = start(stored);
  expect(first.given(stored)).toMatchObject({ ...inForce, configProblems });
  expect(start(first.lastGood()).given(stored)).toMatchObject({ ...inForce, configProblems });
});

test('a stored config that 0.1 took only by rewriting a number still loads', () => {
  const { targets } = start('targets: [{http: "http://a.test", status: 200.0}]').given(undefined);
  expect(targets).toMatchObject([{ status: 200 }]);
});

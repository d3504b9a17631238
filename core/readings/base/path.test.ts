import { describe, expect, test } from 'vitest';
import { atOnce } from '../../basics/steps.ts';
import { DEFAULT_SETTINGS } from '../../cluster/settings.ts';
import { createIndex } from '../../evidence/series-index.ts';
import { addSample } from '../../evidence/store.ts';
import { burstOf, echoProbe } from '../../kinds/index.ts';
import { findFailures } from './confirm.ts';
import { loss } from './loss.ts';
import { control, getsThrough, latest } from './path.ts';
import { LEDGER } from './scene.ts';

const echo = (node) =>
  echoProbe({ node, network: 'pod' }, { node: 'far', network: 'pod', address: '10.0.0.9', port: 9 }, 'udp');
const [FAILING, OTHER, SILENT] = ['a', 'b', 'silent'].map(echo);
const member = (node, reporting) => [
  `${node}/pod`,
  { node, network: 'pod', reporting, state: { facts: { probeLevel: 1 } } },
];
const topology = { members: new Map([member('a', true), member('b', true), member('silent', false)]) };

/** One character is one second: "+" is a run that passed, "x" one that timed out, and a space is no run. */
const runs = (text) =>
  [...text].flatMap((mark, second) =>
    mark === ' ' ? [] : { at: second * 1000, fault: mark === 'x' ? 'timeout' : undefined },
  );
const bursts = (...lost) =>
  lost.map((each, second) => ({ at: second * 1000, more: { burst: { runs: 100, lost: each } } }));

function sceneOf(histories, now = 10_000) {
  const series = new Map();
  for (const [probe, samples] of histories) {
    series.set(probe.id, { probe, everyMs: 5000, samples: [], failures: 0 });
    for (const sample of samples) addSample(series.get(probe.id), sample);
  }
  const snapshot = { now, settings: DEFAULT_SETTINGS, series, index: createIndex(series.values()) };
  return {
    ...snapshot,
    topology,
    failures: atOnce(findFailures(snapshot, topology)),
    [LEDGER]: { ...snapshot, wanted: new Map() },
  };
}

const asked = (scene) => [...scene[LEDGER].wanted.keys()];

test.each([
  ['++x', 'unknown', '0 of 1 answered (timeout)'],
  ['+xx', 'unknown', '0 of 2 answered (timeout)'],
  ['+xxx', 'bad', '0 of 3 answered (timeout)'],
])('the runs "%s" are a failure that reads %s', (text, state, line) => {
  const [failure] = sceneOf([[FAILING, runs(text)]]).failures;
  expect([failure.state, failure.line()]).toEqual([state, line]);
});

describe('beside a path that fails from the third second to the seventh,', () => {
  test.each([
    ['never ran', '', 'unknown', 'unknown'],
    ['passed only before', '++', 'unknown', 'unknown'],
    ['passed only after', '        ++', 'unknown', 'unknown'],
    ['passed meanwhile', '    +', 'good', 'good'],
    ['lost one run of three', '   +x+', 'unknown', 'good'],
    ['failed twice', '+  xx', 'unknown', 'unknown'],
    ['failed three times', '+  xxx', 'bad', 'bad'],
  ])('a control that %s', (_, text, strictly, leniently) => {
    const scene = sceneOf([
      [FAILING, runs('+ x x x')],
      [OTHER, runs(text)],
    ]);
    const [failure] = scene.failures;
    expect([control(scene, OTHER, failure).state, getsThrough(scene, OTHER, failure).state]).toEqual([
      strictly,
      leniently,
    ]);
    expect(asked(scene)).toEqual([OTHER.id]);
  });

  test('a control that nobody can run is untestable, and is not asked for', () => {
    const scene = sceneOf([
      [FAILING, runs('+ x x x')],
      [SILENT, runs('    +')],
    ]);
    expect([SILENT, undefined].map((probe) => control(scene, probe, scene.failures[0]).state)).toEqual([
      'untestable',
      'untestable',
    ]);
    expect(asked(scene)).toEqual([]);
  });
});

test.each([
  ['a probe that never ran does not work yet', OTHER, '', 'unknown'],
  ['a probe whose latest run passed works', OTHER, 'xx+', 'good'],
  ['a probe whose latest run failed does not', OTHER, '++x', 'bad'],
  ["a silent agent's last success does not count", SILENT, '+++', 'untestable'],
])('%s', (_, probe, text, state) => {
  expect(latest(sceneOf([[probe, runs(text)]]), probe).state).toBe(state);
});

test.each([
  ['no burst', [], 'unknown', '0 of 0 lost', true],
  ['a clean burst', [1], 'good', '1 of 100 lost (1%)', false],
  ['one lossy burst', [9], 'unknown', '9 of 100 lost (9%)', true],
  ['two lossy bursts', [9, 11], 'bad', '20 of 200 lost (10%)', true],
  ['loss that has ended', [9, 11, 0, 0], 'good', '0 of 200 lost', false],
  ['a dead path', [0, 100], 'bad', '100 of 100 lost (100%)', false],
])('loss after %s', (_, lost, state, line, asksAgain) => {
  const scene = sceneOf([[burstOf(OTHER), bursts(...lost)]], 5000);
  const reading = loss(scene, OTHER);
  expect([reading.state, reading.line(), asked(scene).length > 0]).toEqual([state, line, asksAgain]);
});

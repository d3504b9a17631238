import { expect, test } from 'vitest';
import { differences, type Finding, forbiddenFindings, type Report } from './report.ts';
import type { Expectation } from './scenario.ts';

const finding = (code: string, nodes: string[], severity: Finding['severity'] = 'critical'): Finding => ({
  code,
  severity,
  scope: 'cluster',
  nodes,
  names: [],
});
const degraded = (...findings: Finding[]): Report => ({
  status: 'degraded',
  agents: { expected: 6, reporting: 5 },
  findings,
});
const CUT = [{ code: 'overlay-broken', nodes: ['a', 'b'] }];
const cut = finding('overlay-broken', ['b', 'a']);

test('the expected finding passes, beside any at info', () => {
  expect(differences(degraded(cut, finding('ndots-overhead', [], 'info')), CUT)).toEqual([]);
});

test('a part of the fault is allowed on the way, and is not the verdict', () => {
  const report = degraded(finding('overlay-broken', ['a']));
  expect(forbiddenFindings(report, CUT)).toEqual([]);
  expect(differences(report, CUT)).toContain('no warning or critical overlay-broken(a b)');
});

test('another cause, an innocent node and a raised info are forbidden', () => {
  const wrong = [finding('agent-missing', ['a']), finding('overlay-broken', ['a', 'c'])];
  expect(forbiddenFindings(degraded(cut, ...wrong), CUT)).toEqual(wrong);
  expect(forbiddenFindings(degraded(cut), [{ code: 'overlay-broken', severity: 'info' }])).toEqual([cut]);
});

test('a fault of one family may not be laid on the other, or on none', () => {
  const expected: Expectation[] = [{ code: 'overlay-broken', families: ['IPv6'] }];
  const both: Finding = { ...cut, families: ['IPv4', 'IPv6'] };
  expect(differences(degraded({ ...cut, families: ['IPv6'] }), expected)).toEqual([]);
  expect(differences(degraded(cut), expected)).toContain('no warning or critical overlay-broken(IPv6)');
  expect(forbiddenFindings(degraded(both), expected)).toEqual([both]);
});

test('one fault may not give the same finding twice', () => {
  expect(differences(degraded(cut, { ...cut }), CUT)).toEqual(['unexpected critical overlay-broken(b a)']);
});

test("a tenant's finding may not be raised to the cluster", () => {
  expect(differences(degraded(cut), [{ code: 'overlay-broken', scope: 'tenant' }])).not.toEqual([]);
});

test('a silent agent and an unknown status are differences', () => {
  expect(differences({ ...degraded(), status: 'unknown' }, [], 6)).toEqual([
    'status is unknown',
    '5 of 6 agents report, not 6 of 6',
  ]);
});

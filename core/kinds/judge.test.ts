import { expect, test } from 'vitest';
import { RCODE } from '../probes/answer.ts';
import { judge } from './traits.ts';

const { noError, nxdomain, servfail, refused } = RCODE;

test.each([
  ['service', noError, ['b', 'a'], undefined],
  ['service', noError, ['a'], 'wrong-answer'],
  ['service', noError, ['a', 'b', 'c'], 'wrong-answer'],
  ['service', noError, [], 'nodata'],
  ['service', nxdomain, [], 'nxdomain'],
  ['suffix', nxdomain, [], undefined],
  ['suffix', noError, ['a'], 'wrong-answer'],
  ['suffix', noError, [], 'nodata'],
  ['outside', noError, [], undefined],
  ['outside', noError, [], 'dns-refused', { recursionAvailable: false }],
  ['outside', servfail, [], 'servfail'],
  ['outside', 1, [], 'dns-error'],
  ['node-name', nxdomain, [], undefined],
  ['node-name', refused, [], 'dns-refused'],
  ['node-name', servfail, [], undefined, { name: 'node1' }],
])('a %s question with rcode %i and %j is %s', (purpose, rcode, found, fault, flags = {}) => {
  const answers = found.map((data) => ({ type: 'A', data }));
  const answer = { name: 'node1.corp.test', rcode, answers, additionals: [], recursionAvailable: true, ...flags };
  expect(
    judge({ kind: 'dns', purpose, name: answer.name, type: 'A', expected: ['a', 'b'] }, { ending: 'answered', answer }),
  ).toBe(fault);
});

test("a refusal shows that a pod's kernel was reached, but at a kubelet's port it may be a firewall's", () => {
  expect(judge({ kind: 'connect', target: 'unused-port' }, { ending: 'refused' })).toBeUndefined();
  expect(judge({ kind: 'connect', target: 'kubelet' }, { ending: 'refused' })).toBe('refused');
  expect(judge({ kind: 'echo' }, { ending: 'refused' })).toBe('refused');
});

test('a DNS reply with no answer in it is malformed', () => {
  expect(judge({ kind: 'dns' }, { ending: 'answered' })).toBe('malformed');
});

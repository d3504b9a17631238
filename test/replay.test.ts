// Evidence recorded from the real cluster by `npm run test:cluster` must still give its findings.

import { expect, test } from 'vitest';
import { loadEvidence } from '../core/evidence/snapshot.ts';
import { diagnose } from '../core/findings/engine.ts';
import { toFinding } from '../core/findings/tracker.ts';
import { buildReport } from '../core/report/report.ts';
import { buildTopology } from '../core/topology/topology.ts';
import { differences } from './cluster/report.ts';
import { RECORDINGS, readRecording } from './recordings.ts';

test('there are recordings', () => {
  expect(RECORDINGS).not.toEqual([]);
});

test.each(RECORDINGS)('%s gives exactly its findings', (name) => {
  const recording = readRecording(name);
  const snapshot = loadEvidence(recording.evidence);
  const diagnosis = diagnose(snapshot);
  const report = buildReport({
    snapshot,
    diagnosis,
    topology: buildTopology(snapshot.inventory, snapshot.agents),
    findings: diagnosis.conclusions.map((each) => toFinding(each, snapshot.now, snapshot.now)),
    undecided: diagnosis.undecided.some(({ state }) => state === 'bad'),
  });
  expect(differences(report, recording.expect)).toEqual([]);
  for (const { fix, commands } of report.findings) {
    expect(fix).not.toMatch(/: (kubectl|cmctl|whydns|sysctl|conntrack|iptables) (?:(?!\. ).)*\.( |$)/);
    expect(commands.filter((each) => /\bNAME\b|undefined|\.$/.test(each))).toEqual([]);
  }
});

test('a forwarding loop is named from the upstream of the pods that exit', () => {
  const { evidence } = readRecording('dns-forwarding-loop');
  const found = diagnose(loadEvidence(evidence)).conclusions.find(({ id }) => id === 'dns-no-endpoints');
  expect(found.summary).toContain('forwarding loop');
});

test.each([
  ['tunnel-mac-changed', 'has another MAC address'],
  ['pod-range-covers-resolver', 'seems to lie in the range of the pods'],
  ['pod-addresses-leaked', 'has no free address'],
  ['bridge-address-stale', 'from an earlier pod range'],
])('the summary for %s says why', (name, words) => {
  const { conclusions } = diagnose(loadEvidence(readRecording(name).evidence));
  expect(conclusions.find(({ severity }) => severity !== 'info').summary).toContain(words);
});

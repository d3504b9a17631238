// Evidence recorded from the real cluster by `npm run test:cluster` must still give its findings.
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { diagnose } from '../core/diagnose/engine.ts';
import { toFinding } from '../core/diagnose/tracker.ts';
import { loadEvidence } from '../core/evidence/snapshot.ts';
import { buildReport } from '../core/report/report.ts';
import { buildTopology } from '../core/topology/topology.ts';
import { differences } from './cluster/report.ts';

const folder = new URL('recorded/', import.meta.url);
const recordings = readdirSync(folder).filter((file) => file.endsWith('.json.gz'));

test('there are recordings', () => {
  expect(recordings).not.toEqual([]);
});

test.each(recordings)('%s gives exactly its findings', (file) => {
  const recording = JSON.parse(gunzipSync(readFileSync(new URL(file, folder))).toString());
  const snapshot = loadEvidence(recording.evidence);
  const diagnosis = diagnose(snapshot);
  const report = buildReport({
    snapshot,
    diagnosis,
    topology: buildTopology(snapshot.inventory, snapshot.agents),
    findings: diagnosis.conclusions.map((each) => toFinding(each, snapshot.now, snapshot.now)),
    undecided: diagnosis.undecided.some(({ confirmed }) => confirmed),
  });
  expect(differences(report, recording.expect)).toEqual([]);
});

test('a forwarding loop is named from the upstream of the pods that exit', () => {
  const { evidence } = JSON.parse(gunzipSync(readFileSync(new URL('dns-forwarding-loop.json.gz', folder))).toString());
  expect(diagnose(loadEvidence(evidence)).conclusions[0].summary).toContain('forwarding loop');
});

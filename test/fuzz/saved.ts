import assert from 'node:assert/strict';
import fc from 'fast-check';
import { createEventWriter } from '../../aggregator/outputs/events.ts';
import { diagnoseBundle } from '../../cli/bundle/diagnose.ts';
import { decodeBundle, encodeBundle } from '../../cli/bundle/format.ts';
import { CliError } from '../../cli/terminal/exit.ts';
import { findingLines, notCheckedLines } from '../../cli/terminal/output.ts';
import { loadEvidence } from '../../core/evidence/snapshot.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { createTracker, toFinding } from '../../core/findings/tracker.ts';
import { buildReport, presentFinding } from '../../core/report/report.ts';
import { decodeState, encodeState } from '../../core/report/stored-state.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { readRecording } from '../recordings.ts';
import { damagedJson, damagedText } from './damage.ts';
import { assertOutputs } from './outputs.ts';
import type { Target } from './target.ts';

const evidence = readRecording('redirect-loop').evidence;
const snapshot = loadEvidence(evidence);
const { now } = snapshot;
const topology = buildTopology(snapshot.inventory, snapshot.agents);
const diagnosis = diagnose(snapshot, topology);
const assessed = { snapshot, topology, diagnosis, undecided: false };
const tenants = toFinding(
  diagnosis.conclusions.find(({ tenant }) => tenant),
  now,
  now,
);
// The evidence confirms neither of these, so they stay as they were saved.
const findings = [
  { ...tenants, id: 'tenant' },
  { ...tenants, id: 'cluster', code: 'overlay-broken', tenant: undefined, nodes: ['node2'], families: ['IPv4'] },
];

const STATE = encodeState({
  open: findings.map((finding) => ({ finding, claims: [{ id: 'a b', kind: 'dns', node: 'node1', network: 'pod' }] })),
  recent: [{ ...presentFinding(tenants, snapshot), until: new Date(now).toISOString() }],
  config: '',
});
const BUNDLE = encodeBundle({ evidence, report: buildReport({ ...assessed, findings: [tenants, ...findings] }) });
const damaged = (json: string): fc.Arbitrary<string> =>
  fc.oneof({ weight: 5, arbitrary: damagedJson(JSON.parse(json)) }, damagedText(json));

export const savedTargets: Target[] = [
  {
    name: 'damaged state is set aside, or the aggregator can run on it',
    runs: 60,
    property: fc.asyncProperty(damaged(STATE), async (text) => {
      const state = decodeState(text);
      if (typeof state === 'string') return;
      const tracker = createTracker(state.open);
      const restored = { ...assessed, findings: state.open.map(({ finding }) => finding) };
      await assertOutputs(restored);
      const recordEvent = ({ regarding }): void => assert.equal(typeof regarding.name, 'string');
      createEventWriter({ recordEvent }, []).update(buildReport(restored).findings, restored);
      tracker.update(diagnosis, snapshot);
      assert.equal(typeof decodeState(encodeState({ ...state, open: tracker.tracked() })), 'object');
    }),
  },
  {
    name: 'a damaged bundle gives a report that prints, or a message',
    runs: 50,
    property: fc.property(damaged(BUNDLE), (text) => {
      try {
        const report = diagnoseBundle(decodeBundle(text, 'file'), 'file');
        const lines = report.findings.flatMap((finding) => findingLines(finding, report.generatedAt, String));
        assert.doesNotMatch([...lines, ...notCheckedLines(report.notChecked, String)].join(''), /\p{Cc}/u);
      } catch (error) {
        if (!(error instanceof CliError)) throw error;
      }
    }),
  },
];

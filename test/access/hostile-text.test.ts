// Recorded faults, with hostile text wherever a tenant, a web server or an agent has a say, through every output.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { pino } from 'pino';
import { expect, test, vi } from 'vitest';
import { createHistory } from '../../aggregator/history/history.ts';
import { restoreState } from '../../aggregator/history/restore.ts';
import { createMetrics } from '../../aggregator/outputs/metrics.ts';
import { createPublisher } from '../../aggregator/outputs/publisher.ts';
import { encodeBundle } from '../../cli/bundle/format.ts';
import { printReport } from '../../cli/terminal/output.ts';
import { plain } from '../../core/basics/text.ts';
import { loadEvidence, saveEvidence } from '../../core/evidence/snapshot.ts';
import { diagnose } from '../../core/findings/engine.ts';
import { toFinding } from '../../core/findings/tracker.ts';
import { buildReport } from '../../core/report/report.ts';
import { buildTopology } from '../../core/topology/topology.ts';

// Ends a label, forges a line, clears the screen in two ways, sets the title and reverses what follows.
const HOSTILE = 'MARK\\"} 1\r\nFORGED 1\x1b[2J\x9b2J\x1b]0;title\x07\u202e\u2028end';
const ACTIVE = /[^\P{Cc}\n]|[\p{Cf}\p{Zl}\p{Zp}]|^FORGED/mu;
const METRIC_LINE = /^(# .*|whydns_\w+(\{(\w+="([^"\\]|\\["\\n])*",?)*\})? \S+|)$/;

/** Adds the hostile text after `where`, wherever that stands in the recording. */
function assess(recording, where) {
  const json = gunzipSync(readFileSync(new URL(`../recorded/${recording}.json.gz`, import.meta.url))).toString();
  const { evidence } = JSON.parse(json, (_, value) =>
    typeof value === 'string' ? value.replace(where, (found) => found + HOSTILE) : value,
  );
  const snapshot = loadEvidence(evidence);
  const topology = buildTopology(snapshot.inventory, snapshot.agents);
  const diagnosis = diagnose(snapshot, topology);
  const findings = diagnosis.conclusions.map((each) => toFinding(each, snapshot.now, snapshot.now));
  return { snapshot, topology, diagnosis, findings, undecided: false };
}

function printed(report, output) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  printReport(report, { output });
  const [[text]] = write.mock.calls;
  write.mockRestore();
  return text;
}

async function outputsOf(assessment) {
  const report = buildReport(assessment);
  const outputs = { log: '', events: '', terminal: printed(report, 'text'), json: printed(report, 'json') };
  const cluster = {
    async saveReport(data) {
      Object.assign(outputs, data);
      return true;
    },
    async recordEvent({ reason, note }) {
      outputs.events += `${reason} ${note}\n`;
    },
  };
  const log = pino({}, { write: (line) => (outputs.log += line) });
  const restored = restoreState({}, log);
  const history = createHistory(restored, log);
  const publisher = createPublisher(cluster, restored, history);
  const moment = {
    assessment,
    changes: { opened: assessment.findings, cleared: assessment.findings },
    report: () => report,
    open: () => assessment.findings.map((finding) => ({ finding, claims: [] })),
    blips: [],
    config: '',
  };
  history.record(moment);
  publisher.publish(moment);
  await publisher.flush();
  const bundle = encodeBundle({ report, evidence: saveEvidence(assessment.snapshot) });
  return { ...outputs, bundle, metrics: String(await createMetrics().scrape(assessment, report)) };
}

test.each([
  ["a controller's Event", 'ingress-deadlock', /^Sync: /, 'log'],
  ["a pod's trouble", 'agent-missing', /^ImagePullBackOff: /, 'report.txt'],
  ['a Location header', 'redirect-away', /^https:\/\/www\.example\.com\//, 'log'],
  ['a key of the config', 'config-invalid', /^line 1: /, 'terminal'],
  ['a blamed name', 'record-missing', /^\w+\.example\.com$/, 'metrics'],
  ['a name in the Events that we write', 'redirect-loop', /^www\.example\.com$/, 'events'],
  ['a name that was not checked', 'healthy-hosts', /^cdn\.example\.com$/, 'report.txt'],
])('%s stays text', async (_, recording, where, reaches) => {
  const outputs = await outputsOf(assess(recording, where));
  expect(outputs[reaches]).toContain('MARK');
  expect(Object.keys(outputs).filter((name) => ACTIVE.test(outputs[name]))).toEqual([]);
  expect(outputs.metrics.split('\n').filter((line) => !METRIC_LINE.test(line))).toEqual([]);
});

test('a cut leaves no half of a character', () => {
  expect(plain('ab😀😀', 4)).toBe('ab…');
});

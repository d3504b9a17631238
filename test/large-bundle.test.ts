import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from 'vitest';
import { packDownload } from '../aggregator/api/evidence-download.ts';
import { readDownload } from '../cli/bundle/download.ts';
import { fitBundle } from '../cli/bundle/fit.ts';
import { decodeBundle } from '../cli/bundle/format.ts';
import { replay } from '../cli/bundle/replay.ts';
import { loadEvidence, saveEvidence } from '../core/evidence/snapshot.ts';
import { diagnose } from '../core/findings/engine.ts';
import { buildReport } from '../core/report/report.ts';
import { everywhere, overlayCut } from './model/faults.ts';
import { createModel } from './model/model.ts';

const serious = (findings) => findings.filter(({ severity }) => severity !== 'info');
const moments = {};

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

beforeAll(async () => {
  const model = createModel({ nodes: 30 });
  async function once(isTime) {
    for (let ticks = 0; ; ticks++) {
      const assessment = await model.tick();
      if (!isTime(assessment, ticks)) continue;
      const whole = Buffer.from(JSON.stringify(saveEvidence(assessment.snapshot)));
      return { assessment, whole, report: buildReport(assessment) };
    }
  }
  moments.healthy = await once((_, ticks) => ticks === 30);
  model.stage(overlayCut(everywhere));
  moments.cut = await once(({ findings }, ticks) => serious(findings).length > 0 || ticks === 100);
});

/** `body` is what the aggregator sent. */
async function save({ report }, body, maxBytes) {
  const download = await readDownload(inChunks(body, 65_536));
  const text = [...fitBundle({ report, evidence: download.answer }, download, maxBytes).pieces].join('');
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(maxBytes);
  return { ...decodeBundle(text, 'f'), formatVersion: JSON.parse(text).formatVersion };
}

test('evidence that fits is saved whole, in the first format', async () => {
  const { whole } = moments.cut;
  const { evidence, formatVersion } = await save(moments.cut, whole, 2 * whole.length);
  expect([formatVersion, JSON.stringify(evidence) === whole.toString()]).toEqual([1, true]);
});

test.each([
  [0.999, false, 1],
  [0.6, true, 2],
])('an outage trimmed to %d of its size says so, and names the same cause', async (share, lacksProbes, version) => {
  const { whole, report } = moments.cut;
  const bundle = await save(moments.cut, whole, Math.floor(share * whole.length));
  const { leftOut, series } = bundle.evidence;
  expect([leftOut.passing > 0, leftOut.failing > 0, bundle.formatVersion]).toEqual([lacksProbes, lacksProbes, version]);
  expect(series.length + leftOut.passing + leftOut.failing).toBe(JSON.parse(whole).series.length);

  const replayed = replay(bundle);
  expect(serious(replayed.findings)).toMatchObject([{ id: 'overlay-broken', nodes: report.findings[0].nodes }]);
  expect(replayed.notChecked.map(({ reason }) => reason)).toContainEqual(
    expect.stringContaining(lacksProbes ? `${leftOut.failing} failing probes` : `${leftOut.samples} older samples`),
  );
});

test('a healthy cluster is called healthy only while the bundle has every probe', async () => {
  const { whole, report } = moments.healthy;
  expect(replay(await save(moments.healthy, whole, 0.95 * whole.length)).status).toBe('healthy');
  const { status, checked, doubts, coverage } = replay(await save(moments.healthy, whole, 0.4 * whole.length));
  expect([status, checked, doubts[0]]).toEqual(['unknown', undefined, expect.stringContaining('lacks some probes')]);
  expect(coverage.paths.planned).toBe(report.coverage.paths.planned);
  expect(coverage.paths.checked).toBeLessThan(coverage.paths.planned);
});

test('what the aggregator has left out is stated too, with what the command adds', async () => {
  const { assessment, whole } = moments.cut;
  const body = Buffer.concat(await packDownload({ assessment }, Math.floor(0.97 * whole.length)));
  const first = (await save(moments.cut, body, whole.length)).evidence;
  expect(JSON.stringify(first).length).toBeLessThan(0.98 * whole.length);
  expect(serious(diagnose(loadEvidence(first)).conclusions).map(({ id }) => id)).toEqual(['overlay-broken']);
  const second = (await save(moments.cut, body, 0.7 * whole.length)).evidence;
  const { passing, failing } = first.leftOut;
  expect(first.series.length + passing + failing).toBe(JSON.parse(whole).series.length);
  expect(second.leftOut.passing).toBeGreaterThan(passing);
  expect(second.series.length + second.leftOut.passing + second.leftOut.failing).toBe(JSON.parse(whole).series.length);
});

test('evidence that is too large even without samples is refused', async () => {
  await expect(save(moments.cut, moments.cut.whole, 2 ** 14)).rejects.toThrow('Even without its samples');
});

test.each([1, 2, 7])('the series are found in chunks of %i bytes, whatever the strings hold', async (size) => {
  const series = [{ text: 'é"],\\' }, { series: [1] }];
  const sent = { note: '"series":[', evidence: { agents: [{ series: [2] }], series, after: [3] } };
  const text = Buffer.from(JSON.stringify(sent));
  for (const body of [text, gzipSync(text)]) {
    const download = await readDownload(inChunks(body, size));
    expect(download.answer).toEqual({ ...sent, evidence: { ...sent.evidence, series: [] } });
    expect([...download.series()]).toEqual(series);
    await expect(readDownload(inChunks(body.subarray(0, -12), size))).rejects.toThrow();
  }
});

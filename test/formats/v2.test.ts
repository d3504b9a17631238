// Version 2 is a bundle that lacks whole probes. Every later release must open it, and still say what it lacks.
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { readBundleFile } from '../../cli/bundle/file.ts';
import { decodeBundle } from '../../cli/bundle/format.ts';
import { replay } from '../../cli/bundle/replay.ts';
import { loadEvidence, saveEvidence } from '../../core/evidence/snapshot.ts';

test('the trimmed bundle opens whole, keeps its finding, and says what was left out', async () => {
  const text = await readBundleFile(fileURLToPath(new URL('v2/bundle.json.gz', import.meta.url)));
  const { formatVersion, report, evidence } = JSON.parse(text);
  const bundle = decodeBundle(text, 'the bundle');
  expect(formatVersion).toBe(2);
  expect(bundle.report).toMatchObject(report);
  expect(saveEvidence(loadEvidence(bundle.evidence))).toMatchObject(evidence);
  const { findings, notChecked } = replay(bundle);
  expect(findings[0]).toMatchObject({ code: 'overlay-broken', nodes: ['n5'] });
  expect(notChecked.map(({ reason }) => reason).join()).toContain(`${evidence.leftOut.passing} passing probes`);
});

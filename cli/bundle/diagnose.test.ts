import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { redactUrls } from '../../runtime/redact.ts';
import { temporaryFolder, whydns } from '../../test/cli/whydns.ts';
import { readBundleFile } from './file.ts';
import { decodeBundle, encodeBundle } from './format.ts';
import { replay } from './replay.ts';

function recorded(name) {
  const { evidence } = JSON.parse(
    gunzipSync(readFileSync(new URL(`../../test/recorded/${name}.json.gz`, import.meta.url))),
  );
  return {
    evidence,
    report: replay({ evidence: { ...evidence, sweep: true }, report: { findings: [], notChecked: [] } }),
  };
}

function fileWith(content) {
  const file = join(temporaryFolder(), 'bundle');
  writeFileSync(file, content);
  return file;
}

const CUT = recorded('overlay-cut');
const [FINDING] = CUT.report.findings;
const saying = (finding) => ({ ...CUT.report, findings: [{ ...FINDING, ...finding }] });

test('a finding comes from the evidence, and its start from the saved report', () => {
  const since = '2020-01-01T00:00:00.000Z';
  const { findings } = replay({ ...CUT, report: saying({ since, summary: 'edited' }) });
  expect(findings[0]).toMatchObject({ code: 'overlay-broken', since, summary: FINDING.summary });
});

test('an open finding that the evidence does not confirm stays, and is marked', () => {
  const report = replay({ evidence: recorded('install').evidence, report: saying({}) });
  expect([report.status, report.findings[0]]).toEqual(['degraded', FINDING]);
  expect(report.notChecked.map(({ check }) => check)).toContain('overlay-broken');
});

test('trimmed evidence opens no finding on a Service that the saved report lacks', () => {
  const { evidence, report } = recorded('install');
  const service = { namespace: 'shop', name: 'db', externalName: 'gone.test', ports: [], loadBalancer: [] };
  const request = { nodes: [], names: [], namespaces: ['shop'] };
  const swept = { ...evidence, sweep: true, suspectServices: [{ service, target: 'absent' }] };
  const added = (leftOut) =>
    replay({ evidence: { ...swept, leftOut }, report, request }).findings.length - report.findings.length;
  expect([added(undefined), added({ samples: 0, passing: 1, failing: 0 })]).toEqual([1, 0]);
});

test('the bundle of a complete sweep confirms its finding on a name that may be a misspelt Service', () => {
  const text = JSON.stringify(recorded('record-missing-no-object').evidence);
  const evidence = JSON.parse(text.replaceAll('planned.example.com', 'wbe.lab'));
  const request = { nodes: [], names: ['wbe.lab'], namespaces: [] };
  const saved = replay({ evidence, request, report: { findings: [], notChecked: [] } });
  expect(saved.asked[0].findings).toEqual(['service-not-found/wbe.lab']);
  expect(replay({ evidence, request, report: { ...saved, complete: true } })).toEqual({ ...saved, complete: true });
});

test('mutes apply', () => {
  const settings = { ...CUT.evidence.settings, mutes: [{ code: 'overlay-broken', reason: 'known' }] };
  const { findings } = replay({ ...CUT, evidence: { ...CUT.evidence, settings } });
  expect(findings.find(({ id }) => id === FINDING.id)).toMatchObject({ severity: 'info', muted: { reason: 'known' } });
});

test('credentials in URLs are left out, and redirects are still understood', () => {
  const [first, second] = JSON.parse(
    redactUrls(JSON.stringify(Array(2).fill('GET https://me:pw@a.test/x?key=abc: 302'))),
  );
  expect(first).toMatch(/^GET https:\/\/a\.test\/x\?redacted-\w{8}: 302$/);
  expect(second).toBe(first);
  for (const bundle of ['path-leads-to-login', 'redirect-loop'].map(recorded)) {
    const { findings } = replay({
      ...decodeBundle(encodeBundle(bundle), ''),
      report: { findings: [], notChecked: [] },
    });
    expect(findings[0].id).toBe(bundle.report.findings[0].id);
  }
});

test("a file's text does nothing in a terminal", async () => {
  const file = fileWith(
    encodeBundle({ ...CUT, report: saying({ id: 'x', code: 'a\x1b[2J\x9b', fix: 'b\x1b]0;\x07' }) }),
  );
  for (const output of ['text', 'json']) {
    const { code, stdout } = await whydns('diagnose', file, '-o', output);
    expect(code).toBe(1);
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
});

const whole = encodeBundle(CUT);
test.each([
  ['is not a whydns bundle', 'apiVersion: v1'],
  ['is not a whydns bundle', 'null'],
  ['probably UTF-16. Save it again as UTF-8', Buffer.from(`\uFEFF${whole}`, 'utf16le')],
  ['cut short', whole.slice(0, 500)],
  ['is damaged', gzipSync(whole).subarray(0, 500)],
  ['newer format', whole.replace('"formatVersion":1', '"formatVersion":3')],
  ['nests more than', '['.repeat(100_000)],
  ['evidence.series', encodeBundle({ ...CUT, evidence: { ...CUT.evidence, series: 7 } })],
  [
    'cannot be diagnosed',
    encodeBundle({ ...CUT, evidence: { ...CUT.evidence, inventory: { nodes: [], services: [] } } }),
  ],
])('a bad file is refused: %s', async (message, content) => {
  expect(await whydns('diagnose', fileWith(content))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test('the size limit holds before and after unpacking', async () => {
  const large = Buffer.alloc(2 ** 20 + 1);
  for (const content of [large, gzipSync(large)]) {
    await expect(readBundleFile(fileWith(content), 2 ** 20)).rejects.toThrow('over 1 MiB');
  }
});

/** One path to each kind of list. */
function listsIn(value, path = [], found = new Map()) {
  if (Array.isArray(value)) found.set(path.join('.').replace(/\.\d+/g, ''), path);
  if (typeof value === 'object' && value !== null)
    for (const [key, inner] of Object.entries(value)) listsIn(inner, [...path, key], found);
  return found;
}

test('every list of a released bundle is refused at its first empty entry', () => {
  const text = gunzipSync(readFileSync(new URL('../../test/formats/v1/bundle.json.gz', import.meta.url))).toString();
  const bundle = JSON.parse(text);
  const paths = [...listsIn(bundle).values()];
  expect(paths.length).toBeGreaterThan(50);
  for (const path of paths) {
    const list = path.reduce((outer, key) => outer[key], bundle);
    list.unshift({}, {});
    expect(() => decodeBundle(JSON.stringify(bundle), 'f')).toThrow(`f is damaged: ${path.join('.')}.0 is empty.`);
    list.splice(0, 2);
  }
});

test('a NetworkPolicy may have an empty rule', () => {
  const policies = [{ metadata: { name: 'all', namespace: 'whydns' }, spec: { egress: [{}] } }];
  const evidence = { ...CUT.evidence, inventory: { ...CUT.evidence.inventory, policies } };
  expect(decodeBundle(encodeBundle({ ...CUT, evidence }), 'f').evidence.inventory.policies).toEqual(policies);
});

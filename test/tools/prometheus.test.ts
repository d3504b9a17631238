import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { installPrometheus, promtool } from './prometheus.ts';
import { fillIn, PANEL_QUERIES, scrapeCertificates, scrapeRecording } from './prometheus-fixtures.ts';

beforeAll(() => {
  installPrometheus();
});

test('the rules are valid', () => {
  expect(promtool(['check', 'rules', '--lint-fatal', 'deploy/alerts/rules.yaml'])).toContain('SUCCESS');
});

test('the rules pass their unit tests', () => {
  expect(promtool(['test', 'rules', 'deploy/alerts/rules.test.yaml'])).toContain('SUCCESS');
});

test("every panel's query parses", () => {
  const rules = PANEL_QUERIES.map(({ expr }, index) => ({ record: `panel_${index}`, expr: fillIn(expr) }));
  const file = join(mkdtempSync(join(tmpdir(), 'whydns-panels-')), 'rules.json');
  onTestFinished(() => rmSync(dirname(file), { recursive: true }));
  writeFileSync(file, JSON.stringify({ groups: [{ name: 'panels', rules }] }));
  expect(promtool(['check', 'rules', file])).toContain(`${rules.length} rules found`);
});

test.each(['overlay-cut', 'record-missing'])('the metrics under %s follow the conventions', async (recording) => {
  expect(promtool(['check', 'metrics'], await scrapeRecording(recording))).toBe('');
});

test('the metrics of certificates follow the conventions', async () => {
  expect(promtool(['check', 'metrics'], await scrapeCertificates([80]))).toBe('');
});

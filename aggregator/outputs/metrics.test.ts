import { expect, test } from 'vitest';
import { buildReport } from '../../core/report/report.ts';
import { healthyModel } from '../../test/model/scenario.ts';
import {
  exportedMetrics,
  readFromRoot,
  scrapeCertificates,
  scrapeRecording,
} from '../../test/tools/prometheus-fixtures.ts';
import { MAX_CERTIFICATES } from './certificate-ends.ts';
import { createMetrics, MAX_FINDING_SERIES } from './metrics.ts';

const finding = (code, nodes) => ({
  code,
  severity: 'critical',
  scope: 'cluster',
  nodes: Array.from({ length: nodes }, (_, index) => `node${index}`),
  names: [],
});

async function setUp() {
  const model = await healthyModel({ nodes: 3 });
  const metrics = createMetrics();
  async function scrape(findings) {
    const assessment = await model.tick();
    return metrics.scrape(assessment, { ...buildReport(assessment), findings }).then(String);
  }
  return { model, scrape };
}

test('finding series are capped, and those left out are counted', async () => {
  const { scrape } = await setUp();
  const text = await scrape(Array.from({ length: 30 }, (_, index) => finding(`code${index}`, 50)));
  expect(text.match(/^whydns_finding\{/gm)).toHaveLength(MAX_FINDING_SERIES);
  expect(text).toContain('\nwhydns_finding_series_omitted 500\n');
  expect(text.match(/^whydns_findings\{/gm)).toHaveLength(30);
});

test('one wide finding does not crowd out the next', async () => {
  const { scrape } = await setUp();
  expect(await scrape([finding('wide', 5000), finding('narrow', 0)])).toContain('code="narrow"');
});

test('nothing is left of a cleared finding or a departed node', async () => {
  const { model, scrape } = await setUp();
  expect(await scrape([finding('gone', 1)])).toMatch(/code="gone".*node="n3"/s);
  model.cluster.machines.delete('n3');
  model.cluster.changed();
  expect(await scrape([])).not.toMatch(/code="gone"|node="n3"/);
});

test('docs/metrics.md lists exactly the metrics and their labels', async () => {
  const rows = readFromRoot('docs/metrics.md')
    .toString()
    .matchAll(/^\| `(whydns_\w+)` +\|(.*?)\|/gm);
  const documented = [...rows].map(([, name, labels]) => [name, (labels.match(/\w+/g) ?? []).sort()]);
  expect(Object.fromEntries(documented)).toEqual(await exportedMetrics());
});

test('each further node adds at most 16 series', async () => {
  async function series(nodes) {
    const assessment = await (await healthyModel({ nodes })).tick();
    return String(await createMetrics().scrape(assessment, buildReport(assessment))).match(/^whydns_/gm).length;
  }
  expect((await series(30)) - (await series(10))).toBeLessThanOrEqual(20 * 16);
});

test.each([
  ['record-missing', {}, 'whydns_hosts{state="host-record-missing"} 1'],
  ['record-missing', {}, 'whydns_acme_challenges{state="presented"} 1'],
  ['record-missing', { excludedNamespaces: ['shop'] }, 'whydns_acme_challenges{state="presented"} 0'],
  ['solver-never-presented', {}, 'whydns_acme_challenges{state="not-presented"} 1'],
  ['solver-no-endpoints', {}, 'whydns_acme_challenges{state="solver-not-ready"} 1'],
  ['upstream-silent-with-hosts', {}, 'whydns_hosts{state="lookup-failed"} 3'],
  ['dns-scaled-to-zero', {}, 'whydns_dns_replicas 0'],
  ['overlay-cut', {}, 'whydns_dns_replicas 2'],
  ['overlay-cut', { paused: true }, 'whydns_paused 1'],
  ['overlay-cut', { configProblems: ['line 1: unknown key'] }, 'whydns_config_rejected 1'],
])('%s with %j gives %s', async (recording, settings, line) => {
  expect((await scrapeRecording(recording, settings)).split('\n')).toContain(line);
});

test('a muted finding shows as info', async () => {
  const text = await scrapeRecording('overlay-cut', { mutes: [{ code: 'overlay-broken', reason: 'known' }] });
  expect(text).toContain('whydns_findings{code="overlay-broken",severity="info",scope="cluster"} 1');
  expect(text).not.toContain('severity="critical"');
});

test("every host of a finding that teams share has a series, with the host's own namespace", async () => {
  const assessment = await (await healthyModel({ nodes: 3, hosts: 150 })).tick();
  const names = assessment.snapshot.inventory.hosts.map(({ name }) => name);
  const findings = [{ code: 'host-record-missing', severity: 'warning', scope: 'tenant', nodes: [], names }];
  const text = String(await createMetrics().scrape(assessment, { ...buildReport(assessment), findings }));
  expect(text.match(/^whydns_finding\{.*namespace="shop"/gm)).toHaveLength(150);
});

test('the certificates that are nearest their end get series, and the rest are counted', async () => {
  const text = await scrapeCertificates([...Array(MAX_CERTIFICATES).fill(60), -400, 2]);
  const lifetimes = text.match(/^whydns_certificate_lifetime_seconds.*/gm);
  expect(lifetimes).toHaveLength(MAX_CERTIFICATES);
  expect(lifetimes[0]).toContain(`{namespace="default",name="h${MAX_CERTIFICATES + 1}.example.com"} ${90 * 86_400}`);
  expect(text).toContain('\nwhydns_certificate_hosts_omitted 2\n');
  const first = (metric) => Number(text.match(new RegExp(`^whydns_certificate_${metric}_timestamp.* (.*)`, 'm'))[1]);
  expect(first('expiry') - first('renewal')).toBeCloseTo(30 * 86_400);
});

test.each([{ mutes: [{ name: 'h0.example.com', reason: 'abandoned' }] }, { excludedNamespaces: ['default'] }])(
  'with %j, a certificate has no series to alert on',
  async (settings) => {
    expect(await scrapeCertificates([1], settings)).not.toContain('h0.example.com');
  },
);

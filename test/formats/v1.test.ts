// What release 0.1.0 stored must open, with nothing lost.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { createDirectorySource } from '../../agent/uplink/directory.ts';
import { createLiveSettings } from '../../aggregator/config/live-settings.ts';
import { createHistory } from '../../aggregator/history/history.ts';
import { restoreState } from '../../aggregator/history/restore.ts';
import { DIRECTORY_KEY, decodeDirectory, nextDirectory } from '../../aggregator/kube/directory.ts';
import { issueServerCertificate } from '../../aggregator/trust/certificates.ts';
import { decodeKeys } from '../../aggregator/trust/keys.ts';
import { readBundleFile } from '../../cli/bundle/file.ts';
import { decodeBundle } from '../../cli/bundle/format.ts';
import { replay } from '../../cli/bundle/replay.ts';
import { asReport } from '../../cli/terminal/report-shape.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { loadEvidence, saveEvidence } from '../../core/evidence/snapshot.ts';
import { createTracker } from '../../core/findings/tracker.ts';

const pathOf = (name) => fileURLToPath(new URL(`v1/${name}`, import.meta.url));
const dataOf = (name) => JSON.parse(readFileSync(pathOf(`${name}.json`), 'utf8')).data;
const log = pino({ level: 'silent' });
const STORED = dataOf('whydns-report');
const DIRECTORY = dataOf('whydns-directory')[DIRECTORY_KEY];

const gist = ({ findings }) =>
  findings.filter(({ severity }) => severity !== 'info').map(({ code, severity, scope }) => [code, severity, scope]);
const FINDINGS = [
  ['search-domain-nodata', 'warning', 'cluster'],
  ['acme-redirect-broken', 'warning', 'tenant'],
];

test('the bundle opens whole, and its evidence alone gives its findings', async () => {
  const text = await readBundleFile(pathOf('bundle.json.gz'));
  const { report, evidence } = JSON.parse(text);
  const bundle = decodeBundle(text, 'the bundle');
  expect(bundle.report).toMatchObject(report);
  expect(saveEvidence(loadEvidence(bundle.evidence))).toMatchObject(evidence);
  expect(gist(replay({ evidence: bundle.evidence, report: { findings: [], notChecked: [] } }))).toEqual(FINDINGS);
  expect(replay(bundle).findings).toMatchObject(report.findings.map(({ id, since }) => ({ id, since })));
});

test('the stored report opens whole', () => {
  const report = asReport(JSON.parse(STORED['report.json']));
  expect(report).toMatchObject(JSON.parse(STORED['report.json']));
  expect(gist(report)).toEqual(FINDINGS);
});

test('the stored state gives back the open findings, the history and the config', () => {
  const { open, recent } = JSON.parse(STORED['state.json']);
  const restored = restoreState(STORED, log);
  expect(open).toHaveLength(FINDINGS.length);
  expect(createTracker(restored.open).tracked()).toMatchObject(open);
  expect(recent.map(({ code }) => code)).toContain('node-name-unresolvable');
  expect(createHistory(restored, log).recent()).toMatchObject(recent);
  const settings = createLiveSettings(DEFAULT_SETTINGS, () => undefined, restored.config, log);
  expect(settings.current().mutes).toMatchObject([{ code: 'ndots-overhead' }]);
});

test('the Secret gives its token, and a certificate that the directory vouches for', async () => {
  const data = dataOf('whydns-keys');
  const { authority, apiToken } = decodeKeys(data);
  expect(apiToken).toBe(atob(data['api-token']));
  const { caPem, serverName } = JSON.parse(DIRECTORY);
  const certificate = new X509Certificate((await issueServerCertificate(authority)).certificate);
  expect(certificate.verify(new X509Certificate(caPem).publicKey)).toBe(true);
  expect(certificate.checkHost(serverName)).toBe(serverName);
});

test('agents and the aggregator open the directory whole', async () => {
  expect(await createDirectorySource(() => DIRECTORY).current()).toMatchObject(JSON.parse(DIRECTORY));
  expect(decodeDirectory(DIRECTORY)).toMatchObject(JSON.parse(DIRECTORY));
});

// In a rollout old agents read the new directory. To refuse it would blind the cluster just then.
test('an agent uses what it knows of a later directory, and keeps its last one where that is too little', async () => {
  const later = { ...JSON.parse(DIRECTORY), formatVersion: 2, podAddresses: ['10.244.2.9'] };
  let text = JSON.stringify({ ...later, addedLater: {} });
  const source = createDirectorySource(() => text);
  expect(await source.current()).toMatchObject(later);
  text = JSON.stringify({ formatVersion: 3, issuedAtMs: later.issuedAtMs + 1, anotherShape: {} });
  expect(await source.current()).toMatchObject(later);
});

// It only says where the running aggregator is, so unlike the keys and the state it is not left alone.
test('after a rollback a later directory is replaced, by one that agents take for newer', () => {
  const own = JSON.parse(DIRECTORY);
  const later = decodeDirectory(JSON.stringify({ ...own, formatVersion: 2, addedLater: {} }));
  expect(nextDirectory(own, [later], 0)).toMatchObject({ ...own, issuedAtMs: own.issuedAtMs + 1 });
});

import { readFileSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Report } from '../core/report/report.ts';
import { reportData } from '../core/report/stored-report.ts';
import { readReport, waitFor } from '../demo/api.ts';
import { type StagedCluster, startStagedCluster } from '../demo/cluster/staged-cluster.ts';
import { isClean } from '../demo/verdict.ts';
import { API_TOKEN, startFakeApi, USER_TOKEN } from '../test/cli/fake-api.ts';
import { temporaryFolder, whydns } from '../test/cli/whydns.ts';

let cluster: StagedCluster;
let healthy: Report;

beforeAll(async () => {
  cluster = await startStagedCluster();
  healthy = await waitFor(() => readReport(cluster.url), isClean);
});
afterAll(() => cluster.stop());

async function against(changes = {}) {
  const api = await startFakeApi(cluster.url, changes);
  onTestFinished(api.stop);
  // Before the subcommand, as kubectl's users write them.
  const flags = ['--kubeconfig', devNull, `--server=${api.url}`, '--token', USER_TOKEN];
  return { ...api, run: (...args) => whydns(...flags, ...args) };
}

const BROKEN = { proxy: 'fails', portForward: 'fails' };

describe('channels', () => {
  test('the proxy alone will do, with the Secret that the pod names', async () => {
    const { run } = await against({ portForward: 'fails', secretName: 'our-own' });
    expect(await run('status')).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Cluster healthy: 6 of 6/) });
  });

  test.each([{ proxy: 'hangs' }, { mayReadSecrets: false }])('a port-forward stands in where %o', async (changes) => {
    const { run, seen } = await against(changes);
    expect((await run('status', '-o', 'json')).json().status).toBe('healthy');
    expect(seen.tunnelled).toContain('GET /api/v1/report');
    expect(seen.tunnelled).not.toMatch(/token/);
  });

  test('a port-forward to the host network carries the token', async () => {
    const { run, seen } = await against({ proxy: 'fails', hostNetwork: true });
    expect((await run('status')).code).toBe(0);
    expect(seen.tunnelled).toContain(`X-Whydns-Token: ${API_TOKEN}`);
  });

  test('a stored report is dated, and exits 2 though it was healthy', async () => {
    const generatedAt = new Date(Date.now() - 600_000).toISOString();
    const { run } = await against({ ...BROKEN, stored: reportData({ ...healthy, generatedAt }) });
    expect(await run('status')).toMatchObject({ code: 2, stdout: expect.stringMatching(/^STALE.* 10 min old/) });
    const { stale, ageSeconds } = (await run('sweep', '-o', 'json')).json();
    expect([stale, Math.round(ageSeconds / 60)]).toEqual([true, 10]);
  });

  test('when all fail, each says why', async () => {
    const { run } = await against({ proxy: 'hangs', portForward: 'fails' });
    const { code, stdout, stderr } = await run('status', '--request-timeout', '500ms');
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(
      /proxy: no answer within 500 ms\n.*port-forward: .*no such host\n.*whydns-report: not found/,
    );
  });

  test('bad credentials and an absent API server are each said once', async () => {
    const { run, stop } = await against();
    expect((await run('status', '--token', 'expired')).stderr).toMatch(/^error: .*rejects your credentials.*\n$/);
    stop();
    expect((await run('status')).stderr).toMatch(/^error: Cannot reach the Kubernetes API at 127/);
  });
});

describe('sweep', () => {
  test('is not sent again when its channel dies', async () => {
    const { run, seen } = await against({ proxy: 'drops-sweeps', portForward: 'hangs' });
    expect((await run('sweep')).code).toBe(2);
    expect(seen.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
  });

  test.each([
    [{ proxy: 'dies' }, /^The Kubernetes API at 127\S+ stopped answering/],
    [{ proxy: 'drops-sweeps' }, /^The connection to the Kubernetes API at 127\S+ broke/],
    [{ proxy: 'fails', portForward: 'drops-sweeps' }, /^The connection to the Kubernetes API at 127\S+ broke/],
    [{ proxy: 'fails-sweeps' }, /^The aggregator did not answer/],
    [{ proxy: 'fails', portForward: 'fails-sweeps' }, /^The aggregator did not answer/],
  ])('names the part that failed where %o', async (changes, error) => {
    const { run } = await against({ portForward: 'fails', ...changes });
    expect((await run('sweep', '-o', 'json')).json().error).toMatch(error);
  });

  test('tells a missing namespace from an empty one, or says that it cannot', async () => {
    const { run } = await against();
    expect(await run('sweep', '-n', 'shpo')).toMatchObject({ code: 2, stderr: expect.stringContaining('"shpo"') });
    expect((await run('sweep', '-n', 'empty')).code).toBe(0);
    expect((await (await against({ mayReadNamespaces: false })).run('sweep', '-n', 'empty')).code).toBe(2);
  });

  test('answers for what was asked first', async () => {
    const { code, stdout } = await (await against()).run('sweep', '--node', 'Node2');
    expect(code).toBe(0);
    expect(stdout).toMatch(/^Healthy: node node2\n {2}ok +node node2: .*\n\nCluster healthy.*\nChecked from 3 nodes/);
  });

  test.each([
    [true, 0],
    [false, 2],
  ])('of an empty namespace exits the same from its bundle (may read it: %s)', async (mayReadNamespaces, code) => {
    const file = join(temporaryFolder(), 'empty.json');
    await (await against({ mayReadNamespaces })).run('bundle', file, '-n', 'empty');
    expect((await whydns('diagnose', file)).code).toBe(code);
  });

  test("passes on the aggregator's refusal", async () => {
    const { code, stderr } = await (await against()).run('sweep', '--node', 'node9');
    expect([code, stderr]).toEqual([2, 'error: --node: "node9" is no node of this cluster\n']);
  });
});

test("a sweep's bundle gives its findings offline, and exit 1 for the name asked about", async () => {
  const { run } = await against({ proxy: 'fails' });
  const file = join(temporaryFolder(), 'incident.json.gz');
  const saved = await run('bundle', file, '--name', 'https://absent.example.com/login', '-o', 'json');
  const offline = await whydns('diagnose', file, '-o', 'json');
  expect([saved.code, offline.code, offline.json().status]).toEqual([0, 1, 'healthy']);
  expect(offline.json().findings).toEqual(saved.json().findings);
  expect(offline.json().findings[0]).toMatchObject({ code: 'host-record-missing', names: ['absent.example.com'] });
  expect(offline.json().asked).toEqual(saved.json().asked);
  expect((await whydns('diagnose', file)).stdout).toMatch(/^Failing: absent.example.com\n.*host-record-missing/);
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const before = gunzipSync(readFileSync(file)).toString();
  expect((await run('bundle', file)).stderr).toContain('--force');
  expect(gunzipSync(readFileSync(file)).toString()).toBe(before);
});

describe('sweep --complete', () => {
  test('covers everything over a port-forward, and its bundle reads the same', async () => {
    const file = join(temporaryFolder(), 'complete.json');
    const { run } = await against({ proxy: 'fails' });
    const saved = (await run('bundle', file, '--complete', '-o', 'json')).json();
    expect(saved).toMatchObject({ complete: true, status: 'healthy' });
    expect(Object.values(saved.coverage).filter(({ planned, checked }) => checked < planned)).toEqual([]);
    const offline = await whydns('diagnose', file, '-o', 'json');
    expect([offline.code, offline.json().complete, offline.json().checked]).toEqual([0, true, saved.checked]);
  });

  // The budget lets a few dozen hosts start in a second.
  const many = Array.from({ length: 500 }, (_, index) => ['--name', `absent${index}.example.com`]).flat();

  test('shows its progress in a log, outlasts a broken connection, and on Ctrl-C prints what it has', async () => {
    const { run, seen, state } = await against({ portForward: 'fails' });
    const running = run('sweep', '--complete', '-o', 'json', ...many);
    const polls = async () => seen.requests.filter(({ method, url }) => method === 'GET' && /sweeps/.test(url)).length;
    await waitFor(polls, (made) => made > 1);
    state.proxy = 'fails';
    const before = await polls();
    await waitFor(polls, (made) => made > before);
    state.proxy = 'works';
    process.emit('SIGINT');
    const { code, stderr, json } = await running;
    expect(stderr).toMatch(/^Sweeping: \d+ of 500 probes done, about \d+ s left.*trying again.*Stopping the sweep/s);
    expect([code, json().complete, json().status]).toEqual([1, false, 'unknown']);
    expect(json().findings.map((finding) => finding.code)).toContain('host-record-missing');
    expect((await (await fetch(`${cluster.url}/api/v1/sweeps`)).json()).running).toEqual([]);
  });
});

test.each([
  [[], 2],
  [['stauts'], 2],
  [['status', '-o', 'yaml'], 2],
  [['status', '--request-timeout', 'soon'], 2],
  [['sweep', '-n', '../x'], 2],
  [['sweep', '--timeout', '5m'], 2],
  [['status', '--help'], 0],
])('%j exits %i', async (args, code) => {
  expect((await whydns(...args)).code).toBe(code);
});

// One staging holds every mistake in a Service or in a pod's DNS settings, and the real commands judge each.
import { deepStrictEqual, match } from 'node:assert/strict';
import { join } from 'node:path';
import type { Report } from '../../../core/report/report.ts';
import { whydns } from '../cli.ts';
import { eventually, stopwatch } from '../clock.ts';
import { kubectl, ROOT, run } from '../lab.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';

const OBJECTS = join(ROOT, 'test/lab/names.yaml');
const [NOT_FOUND, POD, EMPTY] = ['service-not-found', 'pod-dns-misconfigured', 'service-no-endpoints'] as const;
const RUNNING_PODS = 8;

/** A command line, its exit code, and the code and wording of its only finding. */
type Row = [line: string, exitCode: number, code?: string, wording?: RegExp];

const ROWS: Row[] = [
  ['explain orders -n shop', 0],
  ['explain to-web -n shop', 0],
  ['explain legacy.example.com --pod shop/aliased', 0],
  ['explain gone.example.com --pod shop/policy-default', 1],
  ['explain orders:80 -n lab', 1, NOT_FOUND, /in the namespace shop.*orders\.shop/],
  ['explain ordrs.shop -n lab', 1, NOT_FOUND, /similar name, orders/],
  ['explain db-0.db -n shop', 1, NOT_FOUND, /StatefulSet shop\/db has serviceName: db-peers, not db/],
  ['explain db-0.db-peers.shop', 1, NOT_FOUND, /no Service of that name/],
  ['explain to-address.shop', 1, NOT_FOUND, /is the address 192\.168\.77\.2/],
  ['explain to-nowhere.shop', 1, NOT_FOUND, /gone\.example\.com, which has no address/],
  ['explain sick-peers.shop', 1, EMPTY, /readinessProbe/],
  ['explain orders --pod shop/policy-default', 1, POD, /dnsPolicy is Default/],
  ['explain orders.shop --pod shop/on-host', 1, POD, /hostNetwork.*ClusterFirstWithHostNet/],
  ['explain orders --pod shop/no-searches', 1, POD, /dnsConfig\.searches lacks shop\.svc/],
  ['explain orders.shop.svc.cluster.local --pod shop/own-server', 1, POD, /dnsConfig\.nameservers/],
  ['explain orders --pod shop/aliased', 1, POD, /hostAliases/],
  ['explain web.lab --pod shop/aliased', 1, POD, /under musl.*ndots/],
  ['reach orders:80 -n lab', 1, NOT_FOUND, /orders\.shop/],
  ['reach orders:80 --pod shop/aliased', 1, POD, /hostAliases/],
  ['reach db-0.db:8080 -n shop', 1, NOT_FOUND, /serviceName: db-peers/],
  ['reach mislabelled.shop:80', 1, EMPTY, /app=orders, not app=order/],
  ['sweep', 0],
  ['sweep --name http://Orders.shop:80/health', 0],
  ['sweep --name ordrs.shop', 1, NOT_FOUND, /^The namespace shop has no Service named ordrs.*public name/],
  ['sweep --name mislabelled.shop:80', 1, EMPTY, /orders-a, has app=orders, not app=order/],
  ['sweep --name misported.shop', 1, EMPTY, /named "http".*web \(TCP 8080\)/],
  ['sweep --name to-short.shop', 1, NOT_FOUND, /web\.lab\.svc\.cluster\.local/],
];

async function findingsOf(line: string, exitCode: number): Promise<Report['findings']> {
  const { code, stdout, stderr } = await whydns(line.split(' '));
  deepStrictEqual(code, exitCode, `exit ${code}: ${stderr}${stdout.slice(0, 1500)}`);
  return (JSON.parse(stdout) as Report).findings.filter(({ severity }) => severity !== 'info');
}

async function judgeRow([line, exitCode, code, wording = /^$/]: Row): Promise<void> {
  const found = await findingsOf(line, exitCode);
  const told = found.map(({ summary, evidence, fix }) => [summary, ...evidence, fix].join(' ')).join(' ');
  deepStrictEqual(found.map((each) => each.code).join(), code ?? '', `wrong findings: ${told || 'none'}`);
  match(told, wording);
}

async function judgeNamespace(): Promise<void> {
  const ids = (await findingsOf('sweep -n shop', 1)).map(({ id }) => id);
  deepStrictEqual(ids.sort(), [
    ...['manual', 'mislabelled', 'misported', 'sick', 'sick-peers'].map((name) => `${EMPTY}/shop/${name}`),
    ...['to-address', 'to-nowhere', 'to-short'].map((name) => `${NOT_FOUND}/shop/${name}`),
  ]);
  const bundle = await whydns(['bundle', '-', '-n', 'shop']);
  const replayed: Report = JSON.parse((await whydns(['diagnose', '-'], bundle.stdout)).stdout);
  deepStrictEqual(replayed.findings.flatMap(({ id, severity }) => (severity === 'info' ? [] : id)).sort(), ids);
  await findingsOf('status', 0).then((found) => deepStrictEqual(found, []));
}

async function judge({ outcome }: Trial): Promise<void> {
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  try {
    await kubectl('create', 'namespace', 'shop');
    await kubectl('-n', 'shop', 'wait', '--for=create', 'serviceaccount/default');
    await kubectl('apply', '-f', OBJECTS);
    await eventually('the pods run', 90, async () => {
      const running = await kubectl('-n', 'shop', 'get', 'pods', '--field-selector=status.phase=Running', '-o', 'name');
      return running.trim().split('\n').length === RUNNING_PODS;
    });
    const elapsed = stopwatch();
    const wrong: string[] = [];
    for (const row of ROWS) await judgeRow(row).catch((error) => wrong.push(`whydns ${row[0]}: ${error.message}`));
    outcome.verdictSeconds = elapsed() / ROWS.length;
    await judgeNamespace().catch((error) => wrong.push(error.message));
    if (wrong.length > 0) throw new Error(wrong.join('\n'));
    outcome.found = [NOT_FOUND, POD, EMPTY];

    const repaired = stopwatch();
    await kubectl('-n', 'shop', 'set', 'selector', 'service', 'mislabelled', 'app=orders');
    await eventually(
      'the finding clears',
      20,
      async () => (await whydns(['sweep', '--name', 'mislabelled.shop'])).code === 0,
    );
    outcome.clearSeconds = repaired();
  } finally {
    await kubectl('delete', 'namespace', 'shop', '--ignore-not-found');
  }
}

export const SERVICE_NAMES: Scenario[] = [
  { name: 'service-names', expect: [NOT_FOUND, POD, EMPTY].map((code) => ({ code, scope: 'tenant' })), judge },
];

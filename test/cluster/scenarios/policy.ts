// The lab enforces no NetworkPolicy, and this verdict needs only the objects.
import { deepStrictEqual, match } from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CheckedExplanation } from '../../../cli/explain/policy/check.ts';
import { whydns } from '../cli.ts';
import { stopwatch } from '../clock.ts';
import { kubectl, run } from '../lab.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';

const CODE = 'dns-blocked-by-policy';
const NAME = 'test-dns-policy';
const UDP_ONLY = { ports: [{ protocol: 'UDP', port: 53 }] };

async function setPolicy(namespace: string, spec: object): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'whydns-policy-'));
  const file = join(folder, 'policy.json');
  const object = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { namespace, name: NAME },
    spec,
  };
  await writeFile(file, JSON.stringify(object));
  await kubectl('apply', '-f', file).finally(() => rm(folder, { recursive: true }));
}

const allowEgress = (...egress: object[]) => setPolicy('lab', { podSelector: {}, policyTypes: ['Egress'], egress });

async function judge({ outcome }: Trial): Promise<void> {
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  const { items } = JSON.parse(await kubectl('-n', 'lab', 'get', 'pods', '-o', 'json'));
  const pod = items.find(({ metadata }) => metadata.name.startsWith('client-')).metadata.name;

  async function explain(exitCode: number, ...more: string[]): Promise<CheckedExplanation> {
    const { code, stdout, stderr } = await whydns(['explain', 'kubernetes.default', '--pod', `lab/${pod}`, ...more]);
    deepStrictEqual(code, exitCode, `whydns explain: exit ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  async function blocked(wording: RegExp): Promise<string> {
    const found = (await explain(1)).findings.filter(({ severity }) => severity !== 'info');
    deepStrictEqual(
      found.map(({ code, severity, scope, namespace }) => [code, severity, scope, namespace]),
      [[CODE, 'warning', 'tenant', 'lab']],
    );
    match(found[0]?.summary ?? '', wording);
    return found[0]?.fix ?? '';
  }

  try {
    await allowEgress();
    const elapsed = stopwatch();
    const fix = await blocked(/over UDP/);
    outcome.verdictSeconds = elapsed();
    outcome.found = [CODE];

    // One who may read the pod and no policy gets no verdict.
    await kubectl('-n', 'lab', 'create', 'role', NAME, '--verb=get', '--resource=pods');
    await kubectl('-n', 'lab', 'create', 'rolebinding', NAME, `--role=${NAME}`, `--user=${NAME}`);
    await kubectl('-n', 'whydns', 'create', 'rolebinding', NAME, '--role=whydns-on-call', `--user=${NAME}`);
    match((await explain(0, '--as', NAME)).notChecked?.[0]?.reason ?? '', /Cannot list the NetworkPolicies of lab/);

    await allowEgress(UDP_ONLY);
    await blocked(/over TCP/);
    await allowEgress(JSON.parse(fix.slice(fix.indexOf('{'))));
    deepStrictEqual((await explain(0)).notChecked, []);
    await setPolicy('kube-system', { podSelector: {} });
    match(await blocked(/over UDP/), /spec\.ingress of kube-system\//);
  } finally {
    for (const namespace of ['lab', 'kube-system', 'whydns'])
      await kubectl('-n', namespace, 'delete', 'networkpolicy,role,rolebinding', NAME, '--ignore-not-found');
  }
}

export const POLICY: Scenario[] = [
  { name: CODE, expect: [{ code: CODE, severity: 'warning', scope: 'tenant' }], judge },
];

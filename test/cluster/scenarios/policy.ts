// The lab enforces the policies in these scenarios.
import { deepStrictEqual, match } from 'node:assert/strict';
import type { CheckedExplanation } from '../../../cli/explain/policy/check.ts';
import { whydns } from '../cli.ts';
import { stopwatch } from '../clock.ts';
import { apply, kubectl, lab, run } from '../lab.ts';
import { comparePolicies } from '../policy-comparison.ts';
import { clusterPolicy, networkPolicy } from '../policy-objects.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { REACH_POLICIES } from './reach-policies.ts';

const CODE = 'dns-blocked-by-policy';
const NAME = 'test-dns-policy';
const UDP_ONLY = { ports: [{ protocol: 'UDP', port: 53 }] };

async function judge({ outcome, act }: Trial): Promise<void> {
  async function setPolicy(namespace: string, spec: object): Promise<void> {
    await apply(networkPolicy(namespace, NAME, spec));
    await act('enforce');
  }
  const allowEgress = (...egress: object[]) => setPolicy('lab', { podSelector: {}, policyTypes: ['Egress'], egress });

  await act('stage');
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  const { items } = JSON.parse(await kubectl('-n', 'lab', 'get', 'pods', '-o', 'json'));
  const pod = items.find(({ metadata }) => metadata.name.startsWith('client-')).metadata.name;

  async function explain(exitCode: number, ...more: string[]): Promise<CheckedExplanation> {
    const { code, stdout, stderr } = await whydns(['explain', 'kubernetes.default', '--pod', `lab/${pod}`, ...more]);
    deepStrictEqual(code, exitCode, `whydns explain: exit ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  const resolves = (transport: string): Promise<boolean> =>
    lab('pod', 'lab', pod, 'dig', '+time=1', '+tries=1', transport, 'kubernetes.default.svc.cluster.local').then(
      () => true,
      () => false,
    );

  async function blocked(transport: 'UDP' | 'TCP'): Promise<string> {
    deepStrictEqual(await resolves(transport === 'TCP' ? '+tcp' : '+notcp'), false, 'the lab let the query through');
    const found = (await explain(1)).findings.filter(({ severity }) => severity !== 'info');
    deepStrictEqual(
      found.map(({ code, severity, scope, namespace }) => [code, severity, scope, namespace]),
      [[CODE, 'warning', 'tenant', 'lab']],
    );
    match(found[0]?.summary ?? '', new RegExp(`over ${transport}`));
    return found[0]?.fix ?? '';
  }

  try {
    await allowEgress();
    const elapsed = stopwatch();
    const fix = await blocked('UDP');
    outcome.verdictSeconds = elapsed();
    outcome.found = [CODE];

    // One who may read the pod and no policy gets no verdict.
    await kubectl('-n', 'lab', 'create', 'role', NAME, '--verb=get', '--resource=pods');
    await kubectl('-n', 'lab', 'create', 'rolebinding', NAME, `--role=${NAME}`, `--user=${NAME}`);
    await kubectl('-n', 'whydns', 'create', 'rolebinding', NAME, '--role=whydns-on-call', `--user=${NAME}`);
    match(
      (await explain(0, '--as', NAME)).notChecked?.map(({ reason }) => reason).join() ?? '',
      /Cannot list the NetworkPolicies of lab/,
    );

    await allowEgress(UDP_ONLY);
    await blocked('TCP');
    await allowEgress(JSON.parse(fix.slice(fix.indexOf('{'))));
    deepStrictEqual((await explain(0)).notChecked, []);
    deepStrictEqual([await resolves('+notcp'), await resolves('+tcp')], [true, true]);

    await apply(clusterPolicy('AdminNetworkPolicy', 'lab', { egress: [{ action: 'Deny', to: [{ namespaces: {} }] }] }));
    await act('enforce');
    match(await blocked('UDP'), /No NetworkPolicy can override/);
    await act('delete_policies');
    await setPolicy('kube-system', { podSelector: {} });
    match(await blocked('UDP'), /spec\.ingress of kube-system\//);
  } finally {
    await act('heal');
    for (const namespace of ['lab', 'whydns'])
      await kubectl('-n', namespace, 'delete', 'role,rolebinding', NAME, '--ignore-not-found');
  }
}

export const POLICY: Scenario[] = [
  { name: CODE, expect: [{ code: CODE, severity: 'warning', scope: 'tenant' }], fault: 'policies-enforced', judge },
  ...REACH_POLICIES,
  { name: 'policies-compared', fault: 'policies-enforced', expect: [], judge: comparePolicies },
  { name: 'default-deny', fault: 'default-deny', expect: [], holdSeconds: 20, allAgentsReport: true },
  {
    name: 'default-deny-and-overlay-cut',
    fault: 'default-deny-and-overlay-cut',
    expect: [{ code: 'overlay-broken', nodes: ['faulty'] }],
    allAgentsReport: true,
  },
];

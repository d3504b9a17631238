// `whydns preflight`, as built, beside the installed whydns. Every run must leave nothing behind.
import { deepStrictEqual, match } from 'node:assert/strict';
import { whydns } from '../cli.ts';
import { eventually, sleep, stopwatch } from '../clock.ts';
import { apply, kubectl, run } from '../lab.ts';
import { differences } from '../report.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { awaitHealthy, watch } from '../watch.ts';
import { FAULTY } from './common.ts';

const KINDS = 'namespaces,priorityclasses,clusterroles,clusterrolebindings,roles,rolebindings,pods';
const POLICY = 'test-no-host-network';

const leftovers = async () => (await kubectl('get', KINDS, '-A')).split('\n').filter((line) => /preflight/.test(line));
const selecting = (node: string) => ['--node-selector', `kubernetes.io/hostname=${node}`];

async function preflight(args: string[], exit: number, wrapper: string[] = []) {
  const elapsed = stopwatch();
  const { code, stdout, stderr } = await whydns(['preflight', ...args], '', wrapper);
  const result = JSON.parse(stdout);
  const gist = result.error ?? `${result.verdict}, ${result.findings.map((finding) => finding.code)}`;
  console.log(`  preflight ${args.join(' ')}: exit ${code} in ${elapsed().toFixed(1)} s: ${gist}`);
  deepStrictEqual(code, exit, stderr + stdout);
  return { ...result, stderr, seconds: elapsed() };
}

/** The installed whydns must have no finding from the start of `work` until a while after it. */
async function unnoticed(work: () => Promise<void>): Promise<void> {
  await watch([]).during(work().then(() => sleep(5)));
}

async function judgeHealthy({ outcome, roles }: Trial): Promise<void> {
  await unnoticed(async () => {
    const [all, one] = await Promise.all([preflight([], 0), preflight(selecting(roles.faulty), 0)]);
    outcome.verdictSeconds = all.seconds;
    for (const report of [all, one]) deepStrictEqual(differences(report, []), []);
    deepStrictEqual([all.agents.reporting, one.agents], [6, { expected: 2, reporting: 2 }]);
    match(JSON.stringify(one.notChecked), /Only one node is selected/);
  });
}

async function judgeCut({ outcome, act }: Trial): Promise<void> {
  await act('stage');
  const report = await preflight([], 1);
  deepStrictEqual(differences(report, outcome.expected), []);
  Object.assign(outcome, { verdictSeconds: report.seconds, found: ['overlay-broken'] });
  await act('heal');
  await awaitHealthy(60);
}

async function judgeNoNetwork({ roles, act }: Trial): Promise<void> {
  await act('stage');
  const { stderr, findings } = await preflight(selecting(roles.faulty), 1);
  match(stderr, /moves to the host network/);
  match(JSON.stringify(findings), /no IP addresses available/);
  await act('heal');
  await awaitHealthy(90);
}

async function judgeAdmission(): Promise<void> {
  const object = (kind: string, spec: object) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: POLICY },
    spec,
  });
  const pods = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] };
  try {
    await apply(
      object('ValidatingAdmissionPolicy', {
        matchConstraints: { resourceRules: [pods] },
        validations: [{ expression: '!has(object.spec.hostNetwork)', message: 'no host network here' }],
      }),
      object('ValidatingAdmissionPolicyBinding', { policyName: POLICY, validationActions: ['Deny'] }),
    );
    match((await preflight([], 2)).error, /host agent cannot be admitted.*no host network here/);
    deepStrictEqual((await preflight(['--no-host-agents'], 0)).agents, { expected: 3, reporting: 3 });
  } finally {
    await kubectl('delete', 'validatingadmissionpolicybinding,validatingadmissionpolicy', POLICY, '--ignore-not-found');
  }
}

async function judgeEndings(): Promise<void> {
  const after = (signal: string) => ['timeout', '--foreground', '--preserve-status', '-s', signal, '10'];
  match((await preflight(['--as', 'nobody', '--as-group', 'system:authenticated'], 2)).error, /forbidden/);
  match((await preflight(selecting('nowhere'), 2)).error, /No node matches/);
  match((await preflight(['--agent-image', 'localhost/nope:1'], 2)).error, /cannot pull its image: localhost\/nope:1/);
  match((await preflight([], 2, after('INT'))).error, /Interrupted/);
  deepStrictEqual(await leftovers(), []);

  await whydns(['preflight'], '', after('KILL'));
  match((await leftovers()).join(), /clusterrole/);
  await kubectl('delete', 'namespaces', '-l', 'whydns/preflight');
  await eventually('the killed run is gone', 30, async () => (await leftovers()).length === 0);
}

function scenario(name: string, judge: (trial: Trial) => Promise<void>, rest: Partial<Scenario> = {}): Scenario {
  return {
    name: `preflight-${name}`,
    expect: [],
    ...rest,
    async judge(trial) {
      await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
      await judge(trial);
      deepStrictEqual(await leftovers(), []);
    },
  };
}

export const PREFLIGHT: Scenario[] = [
  scenario('healthy', judgeHealthy),
  scenario('overlay-cut', judgeCut, { fault: 'overlay-cut', expect: [{ code: 'overlay-broken', nodes: FAULTY }] }),
  scenario('no-network', judgeNoNetwork, { fault: 'pod-addresses-leaked' }),
  scenario('admission', judgeAdmission),
  scenario('endings', judgeEndings),
];

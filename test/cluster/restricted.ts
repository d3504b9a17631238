// Judges of whydns on a cluster that allows it less than usual.
import { deepStrictEqual, rejects, strictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { CHART, render } from '../../deploy/helm.ts';
import { forgetAggregator, readReport } from './api.ts';
import { checkSweep } from './check-sweep.ts';
import { checkCommand, whydns } from './cli.ts';
import { eventually } from './clock.ts';
import { apply, restart } from './deploy.ts';
import { fault, kubectl, NODES, ROOT, rolledOut, run } from './lab.ts';
import { recover, withNewAggregator } from './own-faults/stay-quiet.ts';
import { place, withNodeNames } from './placement.ts';
import { describe, differences, type Report } from './report.ts';
import type { Expectation } from './scenario.ts';
import type { Trial } from './trial.ts';
import { watch } from './watch.ts';

const START_LIMIT_SECONDS = 90;
const OPEN_LIMIT_SECONDS = 30;
const CLEAR_LIMIT_SECONDS = 60;
const QUIET_SECONDS = 30;
/** The cases, in the order of the scenario's expectations. */
const CASES = ['overlay-cut', 'upstream-silent'];
const UNSEEN = ['the host network', "the nodes' resolvers", "cluster DNS's pods and Corefile", "the nodes' Leases"];

const isHealthy = (report: Report) => differences(report, [], NODES.length);

/** Replaces the usual install. The namespace stays, and enforces `restricted` on every pod that is then made. */
async function installProfile(): Promise<void> {
  await run(`${ROOT}/test/tools/install-helm.sh`, []);
  const manifest = render(parse(readFileSync(`${CHART}/values-restricted.yaml`, 'utf8')));
  await kubectl('-n', 'whydns', 'delete', 'daemonsets,deployments', '--all', '--cascade=foreground');
  for (const namespace of ['kube-system', 'kube-node-lease'])
    await kubectl('-n', namespace, 'delete', 'role,rolebinding', 'whydns-aggregator');
  await run('sh', ['-c', 'printf %s "$MANIFEST" | test/lab/lab kubectl apply --warnings-as-errors -f -'], {
    MANIFEST: manifest,
  });
  forgetAggregator();
  await rejects(
    kubectl('-n', 'whydns', 'run', 'plain', '--image=none', '--dry-run=server'),
    /violates PodSecurity "restricted/,
  );
}

const awaitFleet = () =>
  eventually('healthy report', START_LIMIT_SECONDS, () =>
    readReport().then(
      (report) => isHealthy(report).length === 0,
      () => false,
    ),
  );

async function checkHealthy(): Promise<void> {
  await watch([]).hold(QUIET_SECONDS, isHealthy);
  const gaps = (await readReport()).notChecked.filter(({ reason }) => reason.includes('installed without'));
  deepStrictEqual(
    gaps.map(({ check }) => check),
    UNSEEN,
  );
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  for (const args of [['status'], ['sweep', '--node', 'node2']]) {
    const { code, stdout, stderr } = await whydns(args);
    strictEqual(code, 0, `whydns ${args.join(' ')}: ${stderr}${stdout.slice(0, 2000)}`);
  }
}

async function checkFault({ outcome, roles }: Trial, name: string, expected: Expectation[]): Promise<void> {
  const watching = watch(expected);
  try {
    await watching.during(fault('stage', name, roles));
    const { seconds } = await watching.until('verdict', OPEN_LIMIT_SECONDS, (it) => differences(it, expected));
    outcome.found.push(...expected.map(describe));
    outcome.verdictSeconds = Math.max(outcome.verdictSeconds ?? 0, seconds);
    const swept = await watching.during(checkSweep('sweep', expected, { evidence: true }));
    outcome.sweepSeconds = Math.max(outcome.sweepSeconds ?? 0, swept.seconds);
    if (name === CASES[0]) await watching.during(checkCommand('port-forward', expected));
  } finally {
    await fault('heal', name, roles);
  }
  const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, isHealthy);
  outcome.clearSeconds = Math.max(outcome.clearSeconds ?? 0, cleared.seconds);
}

export async function judgeRestricted(trial: Trial): Promise<void> {
  try {
    await installProfile();
    await awaitFleet();
    // The new aggregator may be on another node.
    const roles = await place(trial.scenario);
    trial.outcome.expected = withNodeNames(trial.scenario.expect, roles);
    await awaitFleet();
    await checkHealthy();
    for (const [index, name] of CASES.entries())
      await checkFault({ ...trial, roles }, name, trial.outcome.expected.slice(index, index + 1));
  } finally {
    await apply();
    await withNewAggregator(rolledOut('whydns', 'deployment/whydns-aggregator'));
  }
}

export async function judgeUnusableKeys(trial: Trial): Promise<void> {
  await trial.act('stage');
  await trial.act('symptom');
  // This one has never seen usable keys.
  await withNewAggregator(restart('aggregator').then(() => rolledOut('whydns', 'deployment/whydns-aggregator')));
  await recover(trial);
  await trial.act('heal');
}

// The ways in which an aggregator is interrupted while a finding is open.
import { deepStrictEqual, notStrictEqual, ok, strictEqual } from 'node:assert/strict';
import { aggregatorPod, forgetAggregator, sweep } from '../api.ts';
import { sleep, stopwatch } from '../clock.ts';
import { restart } from '../deploy.ts';
import { AGENTS, kubectl, lab, rolledOut } from '../lab.ts';
import { differences } from '../report.ts';
import { watch } from '../watch.ts';
import {
  awaitSteadyNodes,
  CLEAR_LIMIT_SECONDS,
  lostStarts,
  OPEN_LIMIT_SECONDS,
  RECOVERY_LIMIT_SECONDS,
  readConfigMap,
  retryUntil,
  warningsSince,
} from './checks.ts';
import { awaitRestored, type Interruption } from './judge-survival.ts';
import { withAggregatorProcess } from './process.ts';

/** Up to 50 s until the node is NotReady, 30 s of toleration, and a start. */
const FAILOVER_LIMIT_SECONDS = 120;
/** Longer than a restored finding is kept without evidence. */
const UNCONFIRMED_SECONDS = 35;
const WAITING_SECONDS = 20;

async function replaceAggregator(): Promise<void> {
  await restart('aggregator');
  await rolledOut('whydns', 'deployment/whydns-aggregator');
}

export const killMidSweep: Interruption = () =>
  withAggregatorProcess(async ({ get, kill }) => {
    const answered = sweep().then(Boolean, () => false);
    await retryUntil('running sweep', 5, async () => JSON.parse((await get('/api/v1/sweeps')).body).running.length > 0);
    await kill();
    ok(!(await answered), 'the sweep had ended before the kill');
  });

/** As a drain does. */
export const moveToAnotherNode: Interruption = async () => {
  const node = (await aggregatorPod()).spec.nodeName ?? '';
  await kubectl('cordon', node);
  try {
    await replaceAggregator();
  } finally {
    await kubectl('uncordon', node);
  }
  notStrictEqual((await aggregatorPod()).spec.nodeName, node);
};

export const loseNode: Interruption = async ({ outcome: { expected }, roles, act }, findings) => {
  const watching = watch(expected);
  const old = (await aggregatorPod()).metadata.name;
  const startMs = Date.now();
  await act('unplug');
  const hasMoved = async () => (await aggregatorPod()).spec.nodeName !== roles.faulty;
  await retryUntil('aggregator on another node', FAILOVER_LIMIT_SECONDS, hasMoved);
  forgetAggregator();
  await awaitRestored(findings);
  await watching.until('report from the other nodes', OPEN_LIMIT_SECONDS, (it) =>
    differences(it, expected, AGENTS - 2),
  );
  const { asked } = (await sweep({ names: [roles.faulty] })) as { asked?: { status: string; summary: string }[] };
  strictEqual(asked?.[0]?.status, 'unknown', `a sweep said of the lost node: ${asked?.[0]?.summary}`);

  // The old aggregator can reach the API server again before its kubelet stops it.
  const directory = await readConfigMap('whydns-directory');
  await act('plug_in');
  await watching.during(
    kubectl('-n', 'whydns', 'wait', `pod/${old}`, '--for=delete', `--timeout=${CLEAR_LIMIT_SECONDS}s`),
  );
  deepStrictEqual(await readConfigMap('whydns-directory'), directory, 'the old aggregator rewrote the directory');
  const falseAlarms = (await warningsSince(startMs)).filter((reason) => reason !== 'DnsUpstreamTimeout');
  deepStrictEqual(falseAlarms, [], 'there are Events about faults that were never there');
};

export const restartApiServer: Interruption = async ({ outcome }) => {
  await watch(outcome.expected).during(lab('apiserver'));
};

/** The kubelet starts a container again without the API server. Its liveness probe must then pass. */
export const startWithoutApiServer: Interruption = ({ act }) =>
  withAggregatorProcess(async ({ get, kill }) => {
    await act('stop_api');
    await kill();
    await retryUntil('/healthz', OPEN_LIMIT_SECONDS, async () => (await get('/healthz')).status === 200);
    for (const elapsed = stopwatch(); elapsed() < WAITING_SECONDS; await sleep(1)) {
      strictEqual((await get('/healthz')).status, 200);
      const { status, findings, notChecked } = JSON.parse((await get('/api/v1/report')).body);
      deepStrictEqual({ status, findings }, { status: 'unknown', findings: [] });
      ok(notChecked.length > 0, 'the report does not say why it is unknown');
    }
    await act('start_api');
    await retryUntil('/readyz', RECOVERY_LIMIT_SECONDS, async () => (await get('/readyz')).status === 200);
    await awaitSteadyNodes();
  });

/** With no nodes nothing is probed, which must not pass for a fault that has healed. */
export const startWithoutNodes: Interruption = async ({ outcome, act }, findings) => {
  await act('deny_nodes');
  await replaceAggregator();
  await awaitRestored(findings);
  await watch(outcome.expected).hold(UNCONFIRMED_SECONDS, (report) => lostStarts(report, findings));
  await act('allow');
};

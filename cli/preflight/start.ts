// Starts the aggregator and then the agents, and waits for them no longer than there is hope.
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1EndpointSlice } from '@kubernetes/client-node';
import { duration } from '../../core/basics/words.ts';
import type { Report } from '../../core/report/report.ts';
import { type Aggregator, connectToAggregator } from '../connect/connection.ts';
import { explainApiError } from '../kube/api.ts';
import { within } from '../kube/exchange.ts';
import { CliError } from '../terminal/exit.ts';
import { warn } from '../terminal/terminal.ts';
import { onHostNetwork, type Run } from './adapt.ts';
import { createAll, type Installed, type Session } from './install.ts';
import { type KubeObject, pathOf } from './objects.ts';
import { adviceFor, type Component, kindOf, look, type Sight, type Trouble, troubleLines } from './troubles.ts';

const POLL_MS = 400;
/** Each look lists every pod, so a large cluster is asked less often. */
const POLL_MS_PER_POD = 5;
/** A running pod that has not been heard for this long is cut off, and not merely slow. */
const SILENCE_MS = 15_000;
const CONNECT_TIMEOUT_MS = 30_000;

export interface Wait extends Session {
  timeoutMs: number;
  /** On the clock of `performance.now`. */
  deadline: number;
  show(text: string): void;
}

export interface Started {
  aggregator: Aggregator;
  /** Of the agents that did not start. */
  troubles: Trouble[];
}

function stuck(troubles: Trouble[]): CliError {
  const [first = '', ...rest] = troubleLines(troubles);
  return new CliError(first, ...rest, ...new Set(troubles.flatMap(adviceFor)));
}

/** Ends at the deadline. A look that fails is skipped, since the API server may be restarting. */
async function* sights({ kube, signal, deadline }: Wait): AsyncGenerator<Sight> {
  do {
    const sight = await look(kube, signal).catch((error) => {
      if (performance.now() > deadline) throw explainApiError(kube, "read the preflight's pods", error);
    });
    if (sight) yield sight;
    await sleep(POLL_MS + POLL_MS_PER_POD * (sight?.pods.length ?? 0), undefined, { signal });
  } while (performance.now() < deadline);
}

/** Gives a function that says for how long a condition has held without a break. */
function stopwatch(): (holds: boolean) => number {
  let since: number | undefined;
  return (holds) => {
    since = holds ? (since ?? performance.now()) : undefined;
    return since === undefined ? 0 : performance.now() - since;
  };
}

/** Gives why the aggregator's network is of no use, if it is not. Any other trouble is thrown. */
async function awaitAggregator(wait: Wait): Promise<string | undefined> {
  const { kube, signal } = wait;
  const runningFor = stopwatch();
  for await (const { pods, troubles } of sights(wait)) {
    if (troubles.some(({ stage }) => stage !== 'network')) throw stuck(troubles);
    if (troubles.length > 0) return troubleLines(troubles)[0];
    const pod = pods.find(({ running }) => running);
    // The aggregator writes this first of all, and no agent can start without it.
    const path = `/api/v1/namespaces/${kube.namespace}/configmaps/whydns-directory`;
    if (pod && (await kube.json({ path, signal }).catch(() => false))) return undefined;
    if (runningFor(pod !== undefined) > SILENCE_MS)
      return `The aggregator on ${pod?.node} runs, but has not reached the Kubernetes API in ${duration(SILENCE_MS)}.`;
  }
  throw new CliError(
    `The aggregator did not start within ${duration(wait.timeoutMs)}, and Kubernetes gives no reason.`,
    'If its image is slow to pull, raise --timeout. To look at the pod, run again with --keep.',
  );
}

async function moveToHostNetwork({ kube, signal }: Wait, deployment: KubeObject, run: Run): Promise<void> {
  const path = '/apis/discovery.k8s.io/v1/namespaces/default/endpointslices/kubernetes';
  const slice = await kube.json<V1EndpointSlice>({ path, signal }).catch(() => undefined);
  const [host, port] = [slice?.endpoints?.[0]?.addresses[0], slice?.ports?.[0]?.port];
  const pod = deployment.spec?.template?.spec;
  const spec = pod && onHostNetwork(pod, run, host && port ? { host, port } : undefined);
  const headers = { 'content-type': 'application/merge-patch+json' };
  await kube
    .json({ path: pathOf(deployment), method: 'PATCH', headers, body: { spec: { template: { spec } } }, signal })
    .catch((error) => {
      throw explainApiError(kube, 'move the aggregator to the host network', error);
    });
}

async function startAggregator(wait: Wait, deployment: KubeObject, run: Run): Promise<void> {
  await createAll(wait, [deployment]);
  const fault = await awaitAggregator(wait);
  if (!fault) return;
  if (!run.hostAgents) throw new CliError(fault);
  warn(`${fault} It moves to the host network.`);
  const old = (await look(wait.kube, wait.signal).catch(() => undefined))?.pods[0]?.name;
  await moveToHostNetwork(wait, deployment, run);
  for await (const { pods } of sights(wait)) if (!pods.some(({ name }) => name === old)) break;
  const again = await awaitAggregator(wait);
  if (again) throw new CliError(fault, `On the host network too: ${again}`);
}

/** The troubles of any DaemonSet that has nothing but troubles. Pods with no network are for the report to explain. */
function hopeless({ pods, troubles }: Sight): Trouble[] {
  const hasHope = (component: Component): boolean =>
    pods.some((pod) => pod.component === component && (!pod.trouble || pod.trouble.stage === 'network'));
  return troubles.filter(({ component }) => !hasHope(component));
}

async function awaitAgents(wait: Wait): Promise<Started> {
  const { kube, signal } = wait;
  const settledFor = stopwatch();
  const told = new Set<string>();
  let aggregator: Aggregator | undefined;
  let failure: unknown;
  let troubles: Trouble[] = [];

  async function countAgents(): Promise<Report['agents'] | undefined> {
    try {
      aggregator ??= await within(CONNECT_TIMEOUT_MS, signal, () => connectToAggregator(kube));
      return (await aggregator.json<Report>({ path: '/api/v1/report', signal })).agents;
    } catch (error) {
      [aggregator, failure] = [undefined, error];
      return undefined;
    }
  }

  for await (const sight of sights(wait)) {
    ({ troubles } = sight);
    if (hopeless(sight).length > 0) throw stuck(hopeless(sight));
    for (const line of troubleLines(troubles.filter((each) => !told.has(kindOf(each))))) warn(line);
    for (const trouble of troubles) told.add(kindOf(trouble));

    const agents = sight.pods.filter(({ component }) => component !== 'aggregator');
    const { expected = 0, reporting = 0 } = (await countAgents()) ?? {};
    if (expected > 0) wait.show(`Waiting for the agents: ${reporting} of ${expected} report`);
    if (aggregator && expected > 0 && Math.min(reporting, agents.filter(({ ready }) => ready).length) >= expected)
      return { aggregator, troubles: [] };
    const isRefused = troubles.some(({ stage }) => stage === 'admit');
    const due = expected > 0 && !isRefused ? expected : agents.length;
    if (settledFor(agents.filter(({ running, trouble }) => running || trouble).length >= due) > SILENCE_MS) break;
  }
  if (aggregator) return { aggregator, troubles };
  throw failure;
}

export async function start(wait: Wait, { run, workloads }: Installed): Promise<Started> {
  wait.show('Starting the aggregator');
  // Agents that came first would wait for the kubelet, which looks for their directory ever less often.
  for (const deployment of workloads.filter(({ kind }) => kind === 'Deployment'))
    await startAggregator(wait, deployment, run);
  wait.show('Waiting for the agents');
  await createAll(
    wait,
    workloads.filter(({ kind }) => kind !== 'Deployment'),
  );
  return awaitAgents(wait);
}

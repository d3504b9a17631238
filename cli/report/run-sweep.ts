// Sends one sweep and follows its progress.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { statusCode } from '../../core/api/api-error.ts';
import { MAX_SWEEP_ITEMS } from '../../core/api/sweep-request.ts';
import { isBadTarget, readTarget } from '../../core/basics/target.ts';
import { count } from '../../core/basics/words.ts';
import type { RunningSweep } from '../../core/loop/sweeps.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import { type Aggregator, connectToAggregator } from '../connect/connection.ts';
import { connectToKube, type Kube } from '../kube/api.ts';
import type { Call } from '../kube/exchange.ts';
import type { ClusterOptions } from '../kube/options.ts';
import { CliError } from '../terminal/exit.ts';
import { withProgress } from '../terminal/terminal.ts';
import { readSweptEvidence, runCompleteSweep } from './complete-sweep.ts';

const POLL_MS = 600;
const NAMESPACES_AT_ONCE = 16;
/** A sweep takes up to 14 probe timeouts in a large cluster, and the config may raise those to 5 s. */
export const SWEEP_TIMEOUT_MS = 90_000;

export interface FocusOptions {
  node?: string[];
  name?: string[];
  namespace?: string[];
  complete?: boolean;
  /** In milliseconds. */
  timeout?: number;
}

/** How to ask for the sweep's evidence too, and how to read it. */
type EvidenceCall = Pick<Call, 'read' | 'timeoutMs'> & { query: string };

export interface Swept {
  answer: unknown;
  /** Of a complete sweep, the answer to the call for its evidence. An ordinary one has that in its own answer. */
  evidence?: unknown;
  /** Namespaces that the caller may not read, and so may be misspelt. */
  unverified: string[];
}

/** Only the host is sent, since a connection string may hold a password. */
function hostOf(typed: string): string {
  const read = readTarget(typed);
  if (isBadTarget(read)) throw new CliError(`--name: ${read.subject} ${read.flaw}`);
  return read.host;
}

export function sweepRequestOf({
  node = [],
  name = [],
  namespace = [],
  complete,
  timeout,
}: FocusOptions): SweepRequest {
  if (timeout !== undefined && !complete)
    throw new CliError('--timeout needs --complete. An ordinary sweep ends by itself within half a minute.');
  if (Math.max(node.length, name.length, namespace.length) > MAX_SWEEP_ITEMS) {
    throw new CliError(`A sweep takes up to ${MAX_SWEEP_ITEMS} each of nodes, names and namespaces.`);
  }
  return { nodes: node, names: name.map(hostOf), namespaces: [...new Set(namespace)], ...(complete && { complete }) };
}

/** The aggregator cannot tell a missing namespace from an empty one. Gives those that we cannot either. */
async function verifyNamespaces(kube: Kube, namespaces: string[]): Promise<string[]> {
  const unverified: string[] = [];
  for (let at = 0; at < namespaces.length; at += NAMESPACES_AT_ONCE) {
    await Promise.all(
      namespaces.slice(at, at + NAMESPACES_AT_ONCE).map((name) =>
        kube.json({ path: `/api/v1/namespaces/${name}` }).catch((error) => {
          if (statusCode(error) === 404) throw new CliError(`This cluster has no namespace "${name}".`);
          unverified.push(name);
        }),
      ),
    );
  }
  return unverified;
}

async function follow(
  aggregator: Aggregator,
  id: string,
  show: (text: string) => void,
  signal: AbortSignal,
): Promise<void> {
  for (;;) {
    await sleep(POLL_MS, undefined, { signal });
    const { running } = await aggregator.json<{ running: RunningSweep[] }>({ path: '/api/v1/sweeps', signal });
    const ours = running.find((each) => each.id === id);
    if (!ours) continue;
    const confirming = ours.undecided > 0 ? `, confirming ${count(ours.undecided, 'failure')}` : '';
    show(`Sweeping: ${ours.done} of ${ours.planned} probes done${confirming}`);
  }
}

/** The API names a field of the request, such as nodes[0], where the user typed a flag. */
function blameFlag(error: unknown): never {
  if (error instanceof CliError) error.message = error.message.replace(/^(node|name|namespace)s\[\d+\]:/, '--$1:');
  throw error;
}

/** It is never sent again by another channel: the first may have arrived, and a sick cluster needs no double load. */
export function runSweep(
  kube: Kube,
  request: SweepRequest,
  flags: ClusterOptions & FocusOptions,
  evidence?: EvidenceCall,
): Promise<Swept> {
  return withProgress('Reaching the aggregator', async (show) => {
    const aggregator = await connectToAggregator(kube);
    const unverified = await verifyNamespaces(kube, request.namespaces);
    const id = randomUUID();
    show('Sweeping');
    if (request.complete) {
      const options = {
        timeout: flags.timeout,
        evidence: evidence !== undefined,
        reconnect: () => connectToKube(flags),
      };
      const ended = await runCompleteSweep(aggregator, { id, request, show }, options).catch(blameFlag);
      show('Reading the evidence');
      const call = evidence && { ...evidence, path: `/api/v1/evidence?sweep=${id}&${evidence.query}` };
      return {
        answer: ended.report,
        evidence: call && (await readSweptEvidence(ended.aggregator, call, options)),
        unverified,
      };
    }
    const done = new AbortController();
    // Progress is a courtesy, and its failure is none of the sweep's.
    if (process.stderr.isTTY) follow(aggregator, id, show, done.signal).catch(() => {});
    const path = `/api/v1/sweeps?id=${id}${evidence ? `&evidence=true&${evidence.query}` : ''}`;
    const answer = await aggregator
      .json({ path, body: request, timeoutMs: SWEEP_TIMEOUT_MS, ...evidence })
      .catch(blameFlag)
      .finally(() => done.abort());
    return { answer, unverified };
  });
}

// Chooses the nodes that a run tests.
import type { V1Node, V1NodeCondition, V1NodeList, V1Toleration } from '@kubernetes/client-node';
import { statusCode } from '../../core/api/api-error.ts';
import { distinct } from '../../core/basics/collections.ts';
import { list } from '../../core/basics/words.ts';
import { explainApiError, type Kube } from '../kube/api.ts';
import { CliError } from '../terminal/exit.ts';
import type { PreflightOptions } from './options.ts';

/** Their names must fit into one environment variable. */
const MAX_SELECTED = 500;
const LIST_TIMEOUT_MS = 30_000;

export interface Choice {
  /** The selected nodes and their peers. Left out, all nodes. */
  names?: string[];
  peers: string[];
  /** Selected, and not Ready. */
  unready: string[];
  tolerations: V1Toleration[];
}

const nameOf = ({ metadata }: V1Node): string => metadata?.name ?? '';
const readiness = ({ status }: V1Node): V1NodeCondition | undefined =>
  status?.conditions?.find(({ type }) => type === 'Ready');
const isReady = (node: V1Node): boolean => readiness(node)?.status === 'True';

async function listNodes(kube: Kube, selector: string, signal: AbortSignal): Promise<V1Node[]> {
  const path = `/api/v1/nodes?labelSelector=${encodeURIComponent(selector)}`;
  const { items } = await kube.json<V1NodeList>({ path, signal, timeoutMs: LIST_TIMEOUT_MS }).catch((error) => {
    throw explainApiError(kube, statusCode(error) === 400 ? 'use this --node-selector' : 'list the nodes', error);
  });
  return items;
}

/** A new pool is often tainted. Kubernetes' own taints mean that a node is unfit, so those still count. */
function tolerationsFor(nodes: V1Node[]): V1Toleration[] {
  const keys = distinct(nodes.flatMap(({ spec }) => spec?.taints ?? []).map(({ key }) => key));
  return keys.filter((key) => !key.startsWith('node.kubernetes.io/')).map((key) => ({ key, operator: 'Exists' }));
}

export async function chooseNodes(kube: Kube, options: PreflightOptions, signal: AbortSignal): Promise<Choice> {
  const { nodeSelector, peers: peerCount = 0 } = options;
  if (peerCount > 0 && !nodeSelector)
    throw new CliError('--peers needs --node-selector. Without one, all nodes are used.');
  const selected = await listNodes(kube, nodeSelector ?? '', signal);
  const [first] = selected;
  if (!first && !nodeSelector) throw new CliError('This cluster has no nodes.');
  if (!first)
    throw new CliError(
      `No node matches the selector ${nodeSelector}.`,
      'See the labels: kubectl get nodes --show-labels',
    );
  if (!selected.some(isReady)) {
    throw new CliError(
      `No pod can start, because no node is Ready among ${list(selected.map(nameOf))}.`,
      `${nameOf(first)}: ${readiness(first)?.message ?? 'its kubelet has not reported'}`,
    );
  }
  if (!nodeSelector) {
    const isOpen = (node: V1Node): boolean => isReady(node) && !node.spec?.taints?.length;
    return { peers: [], unready: [], tolerations: selected.some(isOpen) ? [] : tolerationsFor(selected) };
  }
  if (selected.length > MAX_SELECTED)
    throw new CliError(`The selector matches ${selected.length} nodes. Select up to ${MAX_SELECTED}, or give none.`);

  const names = selected.map(nameOf);
  const others = peerCount > 0 ? await listNodes(kube, 'kubernetes.io/os=linux', signal) : [];
  const peers = others
    .filter((node) => isReady(node) && !names.includes(nameOf(node)))
    .sort((a, b) => (a.spec?.taints?.length ?? 0) - (b.spec?.taints?.length ?? 0))
    .slice(0, peerCount)
    .map(nameOf);
  return {
    names: [...names, ...peers],
    peers,
    unready: selected.filter((node) => !isReady(node)).map(nameOf),
    tolerations: tolerationsFor(selected),
  };
}

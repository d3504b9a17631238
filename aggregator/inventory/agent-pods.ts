import type { CoreV1Event, V1Pod } from '@kubernetes/client-node';
import type { AgentPod, Inventory, Network } from '../../core/cluster/inventory.ts';
import { describe, timeOf, type Wire } from './objects/wire.ts';
import { slimPod } from './pods.ts';

const NETWORKS: Network[] = ['pod', 'host'];
/** A pod that is stuck on these shows only ContainerCreating in its own status. */
const POD_REASONS = new Set(['FailedMount', 'FailedCreatePodSandBox']);
/** Part of every first start: agents wait for the aggregator to create this. */
const AWAITING_DIRECTORY = 'configmap "whydns-directory" not found';

export interface AgentRecord {
  pod: AgentPod;
  pending: boolean;
}

/** A Warning Event about one of our DaemonSets, or else about a pod. */
export interface Warning {
  daemonSet?: Network;
  podUid?: string;
  text: string;
  at: number;
}

export function slimAgentPod(pod: Wire<V1Pod>): AgentRecord | undefined {
  const network = NETWORKS.find((it) => pod.metadata?.labels?.['app.kubernetes.io/component'] === `agent-${it}`);
  return network && { pod: { ...slimPod(pod), network }, pending: pod.status?.phase === 'Pending' };
}

export function slimWarning(event: Wire<CoreV1Event>): Warning | undefined {
  const { involvedObject: about, reason = '', message = '' } = event;
  const times = [event.series?.lastObservedTime, event.lastTimestamp, event.eventTime];
  const at = timeOf(times.find(Boolean) ?? event.metadata.creationTimestamp);
  if (about.kind === 'Pod' && POD_REASONS.has(reason) && !message.includes(AWAITING_DIRECTORY)) {
    return { podUid: about.uid, text: describe(reason, message), at };
  }
  const daemonSet = NETWORKS.find((it) => about.kind === 'DaemonSet' && about.name === `whydns-agent-${it}`);
  return daemonSet && reason === 'FailedCreate' ? { daemonSet, text: describe(reason, message), at } : undefined;
}

/** Events outlive their cause by an hour, so one counts only while the pod has not started. */
export function joinAgentPods(agents: AgentRecord[], warnings: Warning[]): AgentPod[] {
  const latest = new Map(oldestFirst(warnings).map((it) => [it.podUid, it.text]));
  return agents.map(({ pod, pending }) => {
    const problem = pending && !pod.problem ? latest.get(pod.uid) : undefined;
    return problem ? { ...pod, problem } : pod;
  });
}

/** Likewise, a failure to create pods is over once the DaemonSet has created one since. */
export function daemonSetProblems(agents: AgentRecord[], warnings: Warning[]): Inventory['daemonSetProblems'] {
  const problems: Inventory['daemonSetProblems'] = {};
  const ordered = oldestFirst(warnings);
  for (const network of NETWORKS) {
    const last = ordered.findLast((it) => it.daemonSet === network);
    if (last && !agents.some(({ pod }) => pod.network === network && pod.createdAt > last.at)) {
      problems[network] = last.text;
    }
  }
  return problems;
}

function oldestFirst(warnings: Warning[]): Warning[] {
  return warnings.toSorted((a, b) => a.at - b.at);
}

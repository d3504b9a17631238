import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import type { PodInfo } from '../../core/cluster/inventory.ts';
import { describe, ipAddresses, nameOf, timeOf, type Wire } from './objects/wire.ts';

const NORMAL_WAITS = new Set(['ContainerCreating', 'PodInitializing']);

export function slimPod(pod: Wire<V1Pod>): PodInfo {
  const { metadata, spec, status } = pod;
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return {
    namespace: metadata?.namespace ?? '',
    name: nameOf(pod),
    uid: metadata?.uid ?? '',
    node: spec?.nodeName || intendedNode(pod) || '',
    addresses: ipAddresses(status?.podIPs?.map((it) => it.ip) ?? [status?.podIP]),
    createdAt: timeOf(metadata?.creationTimestamp),
    ready: status?.conditions?.some((it) => it.type === 'Ready' && it.status === 'True') ?? false,
    terminating: Boolean(metadata?.deletionTimestamp),
    restarts: containers.reduce((sum, it) => sum + (it.restartCount ?? 0), 0),
    problem: problemOf(pod, containers),
    lastExit: lastExitOf(status?.containerStatuses ?? []),
  };
}

/** The DaemonSet controller pins a pod to its node by this affinity. */
function intendedNode(pod: Wire<V1Pod>): string | undefined {
  const terms = pod.spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const fields = (terms ?? []).flatMap((term) => term.matchFields ?? []);
  return fields.find((it) => it.key === 'metadata.name' && it.operator === 'In')?.values?.[0];
}

function problemOf({ status }: Wire<V1Pod>, containers: Wire<V1ContainerStatus>[]): string | undefined {
  if (status?.phase === 'Failed') return describe(status.reason ?? 'Failed', status.message);
  const unscheduled = status?.conditions?.find((it) => it.type === 'PodScheduled' && it.status === 'False');
  const waiting = containers.map((it) => it.state?.waiting).find((it) => it?.reason && !NORMAL_WAITS.has(it.reason));
  const cause = unscheduled ?? waiting;
  return cause && describe(cause.reason, cause.message);
}

function lastExitOf(containers: Wire<V1ContainerStatus>[]): string | undefined {
  const [exit] = containers
    .flatMap((it) => it.state?.terminated ?? it.lastState?.terminated ?? [])
    .sort((a, b) => timeOf(b.finishedAt) - timeOf(a.finishedAt));
  if (!exit) return undefined;
  if (exit.reason === 'OOMKilled') return exit.reason;
  return describe(`${exit.reason ?? 'Ended'}, exit code ${exit.exitCode}`, exit.message);
}

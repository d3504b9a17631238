// The kubelets' Events about pods that got no network.
import type { CoreV1Event } from '@kubernetes/client-node';
import { groupBy } from '../../core/basics/collections.ts';
import type { SetupFailure } from '../../core/cluster/inventory.ts';
import { describe, timeOf, type Wire, writtenAt } from './objects/wire.ts';

export const SANDBOX_FAILED = 'FailedCreatePodSandBox';

const MAX_PODS = 500;
const LEAST_ATTEMPTS = 3;
/** A kubelet that has used up its Events for a pod gets one more every five minutes. */
const LONGEST_PAUSE_MS = 360_000;
const MAX_NAME_LENGTH = 253;
/** What containerd, CRI-O and cri-dockerd put before the network plugin's error. Sandboxes fail for other reasons too. */
const PREAMBLE =
  /failed to (?:setup network for sandbox|create pod network sandbox|set up sandbox container \S+ network for pod) \S+ /;

export interface SetupEvent extends SetupFailure {
  podUid: string;
}

export function slimSetupEvent(event: Wire<CoreV1Event>): SetupEvent | undefined {
  const { involvedObject: about, message = '', metadata } = event;
  const node = event.source?.host || event.reportingInstance;
  const preamble = PREAMBLE.exec(message);
  if (event.reason !== SANDBOX_FAILED || about.kind !== 'Pod' || !node || !preamble) return undefined;
  return {
    podUid: (about.uid ?? '').slice(0, MAX_NAME_LENGTH),
    node: node.slice(0, MAX_NAME_LENGTH),
    namespace: metadata.namespace ?? '',
    pod: (about.name ?? '').slice(0, MAX_NAME_LENGTH),
    attempts: event.count || 1,
    // These are the API server's times. The Event's own come from the node's clock.
    firstAt: timeOf(metadata.creationTimestamp),
    lastAt: writtenAt(metadata),
    error: describe(undefined, message.slice(preamble.index + preamble[0].length)),
  };
}

/** Each message has a new sandbox's id, so one pod's failures are spread over many Events. */
function latestRun(events: SetupEvent[]): SetupFailure[] {
  const [newest, ...older] = events.toSorted((a, b) => b.lastAt - a.lastAt);
  if (!newest) return [];
  const { podUid, ...run } = newest;
  for (const { attempts, firstAt, lastAt } of older) {
    if (run.firstAt - lastAt > LONGEST_PAUSE_MS) break;
    run.attempts += attempts;
    run.firstAt = Math.min(run.firstAt, firstAt);
  }
  return run.attempts >= LEAST_ATTEMPTS ? [run] : [];
}

export function joinSetupFailures(events: SetupEvent[]): SetupFailure[] {
  const byPod = groupBy(events, ({ node, namespace, pod, podUid }) => `${node} ${namespace} ${pod} ${podUid}`);
  const runs = [...byPod.values()].flatMap(latestRun).sort((a, b) => b.lastAt - a.lastAt);
  return runs.slice(0, MAX_PODS);
}

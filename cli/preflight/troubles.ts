// Why a run's pods do not start, from their status and the Events in their namespace.
import type { CoreV1Event, CoreV1EventList, V1Pod, V1PodList } from '@kubernetes/client-node';
import { groupBy } from '../../core/basics/collections.ts';
import { list } from '../../core/basics/words.ts';
import type { Kube } from '../kube/api.ts';

const TITLES = { aggregator: 'The aggregator', 'agent-pod': 'The pod agent', 'agent-host': 'The host agent' };
export type Component = keyof typeof TITLES;

const STAGES = {
  admit: 'cannot be admitted',
  schedule: 'cannot be scheduled',
  pull: 'cannot pull its image',
  network: 'gets no network',
  run: 'cannot run',
};

/** Admission reads from caches, which for a moment lack what has just been made. */
const PASSING_REFUSAL = /status unknown for quota|no PriorityClass with name|serviceaccount "[^"]+" not found/;
const NORMAL_WAITS = ['ContainerCreating', 'PodInitializing'];

export interface Trouble {
  component: Component;
  stage: keyof typeof STAGES;
  node?: string;
  message: string;
}

export interface PodState {
  component: Component;
  name: string;
  node?: string;
  running: boolean;
  ready: boolean;
  trouble?: Trouble;
}

export interface Sight {
  pods: PodState[];
  /** The pods' troubles, and the refusals of pods that were never made. */
  troubles: Trouble[];
}

function nodeOf({ spec }: V1Pod): string | undefined {
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return spec?.nodeName ?? (terms?.length === 1 ? terms[0]?.matchFields?.[0]?.values?.[0] : undefined);
}

function troubleOf({ status, spec }: V1Pod, events: CoreV1Event[]): Pick<Trouble, 'stage' | 'message'> | undefined {
  if (status?.phase === 'Failed') return { stage: 'run', message: `${status.reason}: ${status.message}` };
  const unscheduled = status?.conditions?.find((each) => each.type === 'PodScheduled' && each.status === 'False');
  if (unscheduled) return { stage: 'schedule', message: unscheduled.message ?? String(unscheduled.reason) };
  for (const { state, lastState } of status?.containerStatuses ?? []) {
    if (state?.running) return undefined;
    const ended = state?.terminated ?? lastState?.terminated;
    if (ended) return { stage: 'run', message: `${ended.reason}, exit code ${ended.exitCode}. ${ended.message ?? ''}` };
    const { reason, message } = state?.waiting ?? {};
    if (!reason || NORMAL_WAITS.includes(reason)) continue;
    if (!/Image|Registry/.test(reason)) return { stage: 'run', message: `${reason}: ${message}` };
    return { stage: 'pull', message: `${spec?.containers[0]?.image}: ${message ?? reason}` };
  }
  const sandbox = events.findLast(({ reason }) => reason === 'FailedCreatePodSandBox' || reason === 'NetworkNotReady');
  return sandbox && { stage: 'network', message: sandbox.message ?? '' };
}

function refusalsIn(events: CoreV1Event[]): Trouble[] {
  return (Object.keys(TITLES) as Component[]).flatMap((component) => {
    const refusal = events.findLast(
      ({ reason, involvedObject, message = '' }) =>
        reason === 'FailedCreate' && involvedObject.name?.includes(component) && !PASSING_REFUSAL.test(message),
    );
    return refusal ? { component, stage: 'admit' as const, message: refusal.message ?? '' } : [];
  });
}

export async function look(kube: Kube, signal: AbortSignal): Promise<Sight> {
  const base = `/api/v1/namespaces/${kube.namespace}`;
  const [{ items }, { items: events }] = await Promise.all([
    kube.json<V1PodList>({ path: `${base}/pods`, signal }),
    kube.json<CoreV1EventList>({ path: `${base}/events?fieldSelector=type%3DWarning`, signal }),
  ]);
  const eventsByPod = groupBy(events, ({ involvedObject }) => involvedObject.name);
  const pods = items.flatMap((pod): PodState[] => {
    const { name = '', labels, deletionTimestamp } = pod.metadata ?? {};
    const component = labels?.['app.kubernetes.io/component'] as Component;
    if (deletionTimestamp || !Object.hasOwn(TITLES, component)) return [];
    const node = nodeOf(pod);
    const trouble = troubleOf(pod, eventsByPod.get(name) ?? []);
    const running = pod.status?.containerStatuses?.some(({ state }) => state?.running) ?? false;
    const ready = pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
    return [{ component, name, node, running, ready, trouble: trouble && { component, node, ...trouble } }];
  });
  return { pods, troubles: [...refusalsIn(events), ...pods.flatMap(({ trouble }) => trouble ?? [])] };
}

export const kindOf = ({ component, stage }: Trouble): string => `${component} ${stage}`;

/** One line for each kind of trouble, however many nodes have it. */
export function troubleLines(troubles: Trouble[]): string[] {
  return [...groupBy(troubles, kindOf).values()].map((group) => {
    const { component, stage, message } = group[0] as Trouble;
    const nodes = list(group.map(({ node }) => node).sort());
    return `${TITLES[component]}${nodes ? ` on ${nodes}` : ''} ${STAGES[stage]}: ${message.trim()}`;
  });
}

export function adviceFor({ component, stage }: Trouble): string[] {
  if (stage === 'pull')
    return [
      'Name images that the nodes can pull with --agent-image and --aggregator-image, and perhaps --pull-secret.',
    ];
  if (stage === 'admit' && component === 'agent-host')
    return ['If the cluster forbids the host network, run again with --no-host-agents.'];
  return [];
}

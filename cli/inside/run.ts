// Runs the agent's image once in a pod, on the caller's credentials, and reads what it measured.
import { setTimeout as sleep } from 'node:timers/promises';
import { fromJson, type JsonValue } from '@bufbuild/protobuf';
import type { V1ContainerState, V1Pod, V1PodList, V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import { plain } from '../../core/basics/text.ts';
import { duration, list } from '../../core/basics/words.ts';
import { decodeInside, type SeenInside } from '../../core/inside/seen.ts';
import { InsideResultSchema, type InsideTask } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { INSIDE_LIFETIME_MS } from '../../proto/inside.ts';
import type { Kube } from '../kube/api.ts';
import { reasonOf } from '../kube/exchange.ts';
import type { PodName } from '../kube/pod.ts';
import { containerFor, hidingMounts, whyUnfit } from './container.ts';

const AGENTS = 'app.kubernetes.io/name=whydns,app.kubernetes.io/component in (agent-pod,agent-host)';
const POLL_MS = 250;
const WAIT_MS = INSIDE_LIFETIME_MS + 10_000;
const MAX_LOG_BYTES = 4 << 20;
const RIGHTS = [
  { verb: 'patch', subresource: 'ephemeralcontainers' },
  { verb: 'get', subresource: 'log' },
];

/** `refusal` is a clause that says why nothing was measured. */
export type InsideRun = { seen: SeenInside; notes: string[] } | { refusal: string };

export interface InsideOptions {
  /** Is given the warning before the pod is changed. */
  announce(warning: string): void;
  waitMs?: number;
}

function failing(doing: string): (error: unknown) => never {
  return (error) => {
    throw new Error(`${doing}: ${reasonOf(error)}`);
  };
}

/** Asked first, so that no container is left in a pod whose log the caller could not read. */
async function requireRights(kube: Kube, { namespace, name }: Required<PodName>): Promise<void> {
  const reviews = await Promise.all(
    RIGHTS.map((right) =>
      kube
        .json<V1SelfSubjectAccessReview>({
          path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
          body: { spec: { resourceAttributes: { ...right, resource: 'pods', namespace, name } } },
        })
        // Some proxies serve no reviews, and the calls themselves then decide.
        .catch(() => undefined),
    ),
  );
  const lacking = RIGHTS.filter((_, index) => reviews[index]?.status?.allowed === false);
  if (lacking.length > 0)
    throw new Error(
      `you lack ${list(lacking.map(({ verb, subresource }) => `${verb} on pods/${subresource}`))} in ${namespace}`,
    );
}

async function agentImage(kube: Kube, node: string): Promise<string> {
  const query = new URLSearchParams({ labelSelector: AGENTS, fieldSelector: `spec.nodeName=${node}` });
  const { items } = await kube
    .json<V1PodList>({ path: `/api/v1/namespaces/${kube.namespace}/pods?${query}` })
    .catch(failing("the agent's image could not be found"));
  const agent = items.find(({ status }) => status?.phase === 'Running') ?? items[0];
  const image = agent?.spec?.containers.find(({ name }) => name === 'agent')?.image;
  if (!image) throw new Error(`no agent is on ${node}, whose image could be used`);
  return image;
}

/** Why it will give no result, if that is clear by now. */
function failureOf({ waiting, terminated }: V1ContainerState, image: string): string | undefined {
  const { reason = '', message = '' } = terminated ?? waiting ?? {};
  if (terminated?.exitCode === 0) return undefined;
  if (message.includes('WHYDNS_NETWORK')) return `the agent's image ${image} is too old for it`;
  if (terminated) return `the container failed (${reason}, exit code ${terminated.exitCode}): ${message.trim()}`;
  if (/Image|Registry/.test(reason))
    return `the pod cannot get the image ${image}, and may need it in its imagePullSecrets (${reason}): ${message}`;
  return /Error$/.test(reason) ? `the container could not be started (${reason}): ${message}` : undefined;
}

async function awaitEnd(kube: Kube, path: string, name: string, image: string, waitMs: number): Promise<void> {
  for (const endMs = Date.now() + waitMs; Date.now() < endMs; await sleep(POLL_MS)) {
    const { status } = await kube.json<V1Pod>({ path }).catch(failing('the pod could not be read again'));
    const state = status?.ephemeralContainerStatuses?.find((each) => each.name === name)?.state ?? {};
    const failure = failureOf(state, image);
    if (failure) throw new Error(failure);
    if (state.terminated) return;
  }
  throw new Error(`the container ${name} did not finish within ${duration(waitMs)}`);
}

async function measure(
  kube: Kube,
  podName: Required<PodName>,
  task: InsideTask,
  options: InsideOptions,
): Promise<InsideRun> {
  const path = `/api/v1/namespaces/${podName.namespace}/pods/${podName.name}`;
  const pod = await kube.json<V1Pod>({ path });
  const unfit = whyUnfit(pod);
  if (unfit) return { refusal: unfit };
  const [image] = await Promise.all([agentImage(kube, pod.spec?.nodeName ?? ''), requireRights(kube, podName)]);
  const container = containerFor(pod, image, task);
  options.announce(
    `Adding the ephemeral container ${container.name} to the pod ${podName.namespace}/${podName.name}. It ends by itself, but Kubernetes keeps a record of it in the pod until the pod is deleted. As for any new container, the kubelet writes the pod's /etc/hosts afresh.`,
  );
  await kube
    .json({
      path: `${path}/ephemeralcontainers`,
      method: 'PATCH',
      headers: { 'content-type': 'application/strategic-merge-patch+json' },
      body: { spec: { ephemeralContainers: [container] } },
    })
    .catch(failing('the cluster refused the container'));
  await awaitEnd(kube, path, container.name, image, options.waitMs ?? WAIT_MS);
  const log = await kube
    .json<JsonValue>({ path: `${path}/log?container=${container.name}&limitBytes=${MAX_LOG_BYTES}` })
    .catch(failing("the container's log could not be read"));
  const hidden = hidingMounts(pod);
  return {
    seen: decodeInside(fromJson(InsideResultSchema, log, { ignoreUnknownFields: true })),
    notes:
      hidden.length > 0
        ? [`A volume is mounted at ${list(hidden)}. The measurement used the pod's files, and not those.`]
        : [],
  };
}

/** Never rejects, since the derived answer stands without it. */
export function runInside(
  kube: Kube,
  pod: Required<PodName>,
  task: InsideTask,
  options: InsideOptions,
): Promise<InsideRun> {
  return measure(kube, pod, task, options).catch((error) => ({
    refusal: plain(reasonOf(error), 600).replace(/\.$/, ''),
  }));
}

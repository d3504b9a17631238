// What the Kubernetes API says about the aggregator. Each part is read once, and only if a channel needs it.
import type { V1Pod, V1PodList, V1Secret } from '@kubernetes/client-node';
import { ApiError } from '../../core/api/api-error.ts';
import type { Kube } from '../kube/api.ts';

const SELECTOR = 'app.kubernetes.io/name=whydns,app.kubernetes.io/component=aggregator';
const DEFAULT_SECRET = 'whydns-keys';
const DEFAULT_PORT = 8080;
const MAX_PODS = 50;

export interface AggregatorPod {
  name: string;
  port: number;
  hostNetwork: boolean;
}

export interface Install {
  /** A running one. Rejects with what is wrong if there is none. */
  pod(): Promise<AggregatorPod>;
  token(): Promise<string>;
}

function once<T>(read: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => (result ??= read());
}

const isRunning = ({ status }: V1Pod): boolean =>
  status?.containerStatuses?.some(({ state }) => state?.running) ?? false;
const isReady = ({ status }: V1Pod): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

function whyNone([pod]: V1Pod[], namespace: string): string {
  if (!pod) return `there is no aggregator pod in the namespace ${namespace}`;
  const waiting = pod.status?.containerStatuses?.find(({ state }) => state?.waiting)?.state?.waiting?.reason;
  return `the pod ${pod.metadata?.name} is not running (${waiting ?? pod.status?.phase})`;
}

export function readInstall(kube: Kube, signal: AbortSignal): Install {
  const base = `/api/v1/namespaces/${kube.namespace}`;
  const pods = once(async () => {
    const path = `${base}/pods?labelSelector=${encodeURIComponent(SELECTOR)}&limit=${MAX_PODS}`;
    const { items } = await kube.json<V1PodList>({ path, signal });
    const rank = (pod: V1Pod): number => 4 * +isRunning(pod) + 2 * +!pod.metadata?.deletionTimestamp + +isReady(pod);
    return items.toSorted((a, b) => rank(b) - rank(a));
  });

  return {
    async pod() {
      const all = await pods();
      const [pod] = all;
      if (!pod || !isRunning(pod)) throw new Error(whyNone(all, kube.namespace));
      const ports = pod.spec?.containers.flatMap((container) => container.ports ?? []);
      return {
        name: pod.metadata?.name ?? '',
        port: ports?.find(({ name }) => name === 'http')?.containerPort ?? DEFAULT_PORT,
        hostNetwork: pod.spec?.hostNetwork ?? false,
      };
    },
    token: once(async () => {
      // Someone who may not list pods can still use the usual Secret.
      const [pod] = await pods().catch((error) => (error instanceof ApiError ? [] : Promise.reject(error)));
      const env = pod?.spec?.containers.flatMap((container) => container.env ?? []);
      const name = env?.find((each) => each.name === 'WHYDNS_SECRET_NAME')?.value || DEFAULT_SECRET;
      const { data } = await kube.json<V1Secret>({ path: `${base}/secrets/${encodeURIComponent(name)}`, signal });
      const token = Buffer.from(data?.['api-token'] ?? '', 'base64')
        .toString()
        .trim();
      if (!token) throw new Error(`the Secret ${name} has no key api-token`);
      return token;
    }),
  };
}

import type { KubePod } from '../../core/services/pods.ts';
import type { Kube } from '../kube/api.ts';

export const MAX_PODS = 1000;

/** Undefined where they may not be read, or are too many: a part of them cannot show that none matches. */
export async function readPods(kube: Kube, namespace: string): Promise<KubePod[] | undefined> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?limit=${MAX_PODS}`;
  const page = await kube
    .json<{ metadata?: { continue?: string }; items?: KubePod[] }>({ path })
    .catch(() => undefined);
  return page && !page.metadata?.continue ? (page.items ?? []) : undefined;
}

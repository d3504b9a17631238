// The objects that decide a pod's way to its nameserver, as far as the caller may read them.
import type { Nameserver } from '../../../core/explain/explanation.ts';
import type { Policy } from '../../../core/policy/rules.ts';
import type { Labels } from '../../../core/policy/selector.ts';
import { explainApiError, type Kube } from '../../kube/api.ts';
import type { Pod } from '../../kube/pod.ts';

/** Of one list. Policies add up, so a part of them decides nothing. */
const MAX_ITEMS = 1000;

export interface NamespaceObjects {
  name: string;
  labels: Labels;
  /** Or else why they could not be read. */
  policies: Policy[] | string;
}

export interface Objects {
  own: NamespaceObjects;
  /** Where the nameserver is a Service. */
  dns?: NamespaceObjects;
  /** Empty where they could not be read. */
  dnsPods: Pod[];
}

interface List<Item> {
  metadata?: { continue?: string };
  items?: Item[];
}

async function readNamespace(kube: Kube, name: string): Promise<NamespaceObjects> {
  const segment = encodeURIComponent(name);
  const [object, policies] = await Promise.all([
    kube.json<Pick<Pod, 'metadata'>>({ path: `/api/v1/namespaces/${segment}` }).catch(() => undefined),
    kube
      .json<List<Policy>>({
        path: `/apis/networking.k8s.io/v1/namespaces/${segment}/networkpolicies?limit=${MAX_ITEMS}`,
      })
      .then(
        ({ metadata, items }) =>
          metadata?.continue ? `${name} has over ${MAX_ITEMS} NetworkPolicies.` : (items ?? []),
        (error) => explainApiError(kube, `list the NetworkPolicies of ${name}`, error).message,
      ),
  ]);
  // The API server gives every namespace this label, so the usual rule for DNS needs no right to read it.
  const known = { 'kubernetes.io/metadata.name': name, ...object?.metadata?.labels };
  return { name, labels: { known, complete: object !== undefined }, policies };
}

async function readBackends(kube: Kube, { namespace, selector }: NonNullable<Nameserver['service']>): Promise<Pod[]> {
  const labelSelector = Object.entries(selector)
    .map((pair) => pair.join('='))
    .join();
  const query = new URLSearchParams({ labelSelector, limit: `${MAX_ITEMS}` });
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?${query}`;
  return (await kube.json<List<Pod>>({ path }).catch(() => undefined))?.items ?? [];
}

/** At most five calls. Never rejects. */
export async function readObjects(kube: Kube, namespace: string, { kind, service }: Nameserver): Promise<Objects> {
  const behind = kind === 'service' ? service : undefined;
  const [own, dns, dnsPods = []] = await Promise.all([
    readNamespace(kube, namespace),
    behind && readNamespace(kube, behind.namespace),
    behind && readBackends(kube, behind),
  ]);
  return { own, dns, dnsPods };
}

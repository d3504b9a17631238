// The pods, namespaces and policies that decide some flows, as far as the caller may read them.
import { groupBy } from '../../core/basics/collections.ts';
import type { Policy } from '../../core/cluster/network-policy.ts';
import { NAME_LABEL, type NamespaceFacts, type PodFacts, type PolicyFacts } from '../../core/policy/facts.ts';
import { podFacts } from '../../core/policy/pod.ts';
import type { Kube } from '../kube/api.ts';
import type { Pod } from '../kube/pod.ts';
import { readOptionalKinds } from './kinds.ts';
import { type List, listWhole, MAX_ITEMS } from './list.ts';

export interface Wanted {
  namespace: string;
  /** The pods to read, by labels or by name. With neither, none is read. */
  selector?: Record<string, string>;
  pod?: string;
}

interface Node {
  metadata?: { labels?: Record<string, string> };
  status?: { addresses?: { address: string }[] };
}

async function readPods(kube: Kube, { namespace, selector, pod }: Wanted): Promise<PodFacts[]> {
  if (!selector && !pod) return [];
  const labelSelector = Object.entries(selector ?? {})
    .map((pair) => pair.join('='))
    .join();
  const query = new URLSearchParams({
    labelSelector,
    fieldSelector: pod ? `metadata.name=${pod}` : '',
    limit: `${MAX_ITEMS}`,
  });
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods?${query}`;
  return (await kube.json<List<Pod>>({ path }).catch(() => undefined))?.items?.map(podFacts) ?? [];
}

async function readNamespace(kube: Kube, name: string, wanted: Wanted[]): Promise<NamespaceFacts> {
  const segment = `namespaces/${encodeURIComponent(name)}`;
  const [object, policies, pods] = await Promise.all([
    kube.json<Pick<Pod, 'metadata'>>({ path: `/api/v1/${segment}` }).catch(() => undefined),
    listWhole<Policy>(kube, `/apis/networking.k8s.io/v1/${segment}/networkpolicies`, `the NetworkPolicies of ${name}`),
    Promise.all(wanted.map((each) => readPods(kube, each))),
  ]);
  // The API server gives every namespace this label, so the usual rule for DNS needs no right to read it.
  const known = { [NAME_LABEL]: name, ...object?.metadata?.labels };
  return { name, labels: { known, complete: object !== undefined }, policies, pods: pods.flat() };
}

async function readNodes(kube: Kube, admin: PolicyFacts['admin']): Promise<PolicyFacts['nodes']> {
  const rules = typeof admin === 'string' ? [] : admin.flatMap(({ spec }) => spec?.egress ?? []);
  if (!rules.some(({ to }) => to?.some(({ nodes }) => nodes))) return undefined;
  const nodes = await listWhole<Node>(kube, '/api/v1/nodes', 'the nodes');
  if (typeof nodes === 'string') return undefined;
  return nodes.map(({ metadata, status }) => ({
    labels: metadata?.labels ?? {},
    addresses: status?.addresses?.map(({ address }) => address) ?? [],
  }));
}

/** Never rejects. */
export async function readPolicyFacts(kube: Kube, wanted: Wanted[]): Promise<PolicyFacts> {
  const byNamespace = groupBy(wanted, ({ namespace }) => namespace);
  const [namespaces, optional] = await Promise.all([
    Promise.all([...byNamespace].map(([name, each]) => readNamespace(kube, name, each))),
    readOptionalKinds(kube, [...byNamespace.keys()]),
  ]);
  return { namespaces, ...optional, nodes: await readNodes(kube, optional.admin) };
}

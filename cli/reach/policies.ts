import { distinct } from '../../core/basics/collections.ts';
import { dnsServiceOf } from '../../core/explain/nameserver-policies.ts';
import type { PolicyFacts } from '../../core/policy/facts.ts';
import type { Measurement, ReachBackend } from '../../core/reach/model/measurement.ts';
import type { Kube } from '../kube/api.ts';
import type { List } from '../policy/list.ts';
import { readPolicyFacts, type Wanted } from '../policy/read.ts';

/** One who may not list all pods may still find it in the caller's namespace. */
async function podWithAddress(kube: Kube, address: string, likelyNamespace: string): Promise<Wanted | undefined> {
  const query = new URLSearchParams({ fieldSelector: `status.podIP=${address},status.phase=Running`, limit: '1' });
  const find = (scope: string): Promise<List<{ metadata: { namespace: string; name: string } }>> =>
    kube.json({ path: `/api/v1/${scope}pods?${query}` });
  const found = await find('')
    .catch(() => find(`namespaces/${encodeURIComponent(likelyNamespace)}/`))
    .catch(() => undefined);
  const metadata = found?.items?.[0]?.metadata;
  return metadata && { namespace: metadata.namespace, pod: metadata.name };
}

async function podOf(kube: Kube, { caller }: Measurement, backend: ReachBackend): Promise<Wanted | undefined> {
  const { namespace, pod, address, node, mayBePod, onHost } = backend;
  if (namespace && pod) return { namespace, pod };
  return !onHost && (node || mayBePod) ? podWithAddress(kube, address, caller.namespace) : undefined;
}

/** The policies at both ends of the path, at the caller's nameserver, and around the agent. Never rejects. */
export async function readPathPolicies(kube: Kube, measurement: Measurement): Promise<PolicyFacts | undefined> {
  const { caller, agent, lookup, backends } = measurement;
  if (backends.length === 0) return undefined;
  const wanted = distinct<Wanted>([
    { namespace: caller.namespace },
    { namespace: agent.namespace, pod: agent.pod },
    lookup?.nameserver && dnsServiceOf(lookup.nameserver),
    ...(await Promise.all(backends.map((backend) => podOf(kube, measurement, backend)))),
  ]);
  return readPolicyFacts(kube, wanted);
}

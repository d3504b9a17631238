// Adds to an explanation what the agent cannot measure: the pod's own NetworkPolicies.
import { distinct } from '../../../core/basics/collections.ts';
import { isLoopback } from '../../../core/basics/names.ts';
import { plain } from '../../../core/basics/text.ts';
import { list } from '../../../core/basics/words.ts';
import type { NotChecked } from '../../../core/cluster/statement.ts';
import type { Explanation } from '../../../core/explain/explanation.ts';
import type { Kube } from '../../kube/api.ts';
import type { Pod } from '../../kube/pod.ts';
import { describeServer, findingOf } from './finding.ts';
import { judgePaths, type Path } from './paths.ts';
import { type Objects, readObjects } from './read.ts';

export interface CheckedExplanation extends Explanation {
  notChecked?: NotChecked[];
}

const unchecked = (reason: string): NotChecked => ({
  check: 'NetworkPolicies',
  reason: plain(reason),
  nodes: [],
  names: [],
});

function doubtsOf(paths: Path[], { own, dns, dnsPods }: Objects): string[] {
  const unread = distinct([
    own.labels.complete ? undefined : `the namespace ${own.name}`,
    dns && !dns.labels.complete ? `the namespace ${dns.name}` : undefined,
    dns && dnsPods.length === 0 ? 'the DNS pods' : undefined,
  ]);
  const undecided = `The rules do not settle it. Network plugins differ on an ipBlock for a Service's address, and on rules for what is not an ordinary pod.${unread.length > 0 ? ` Also, ${list(unread)} could not be read.` : ''}`;
  const why = (namespace: Objects['dns']): string =>
    typeof namespace?.policies === 'string' ? namespace.policies : undecided;
  return distinct(
    paths
      .filter(({ allowed }) => allowed === undefined)
      .flatMap(({ Egress, Ingress }) => [
        Egress.allowed ? undefined : why(own),
        Ingress.allowed ? undefined : why(dns),
      ]),
  );
}

export async function checkPolicies(kube: Kube, pod: Pod, explanation: Explanation): Promise<CheckedExplanation> {
  const { nameserver, namespace, hostNetwork, notes, findings } = explanation;
  const noting = (note: string): CheckedExplanation => ({ ...explanation, notes: [...notes, note], notChecked: [] });
  const skipping = (reason: string): CheckedExplanation => ({ ...explanation, notChecked: [unchecked(reason)] });
  if (hostNetwork) return noting('NetworkPolicies do not apply to a pod on the host network.');
  if (!nameserver) return skipping('The aggregator is too old to say what stands behind the nameserver.');
  if (isLoopback(nameserver.address)) return skipping('The nameserver is inside the pod, and may forward anywhere.');

  const objects = await readObjects(kube, namespace, nameserver);
  const paths = judgePaths(pod, nameserver, objects);
  const server = describeServer(nameserver);
  if (paths.length === 0) return skipping(`Nothing is ready behind ${server}.`);
  if (paths.every(({ allowed }) => allowed)) return noting(`No NetworkPolicy keeps this pod from ${server}.`);
  const notChecked = doubtsOf(paths, objects).map(unchecked);
  const finding = findingOf(pod.metadata?.name ?? '', paths, nameserver, explanation);
  return { ...explanation, notChecked, ...(finding && { status: 'degraded', findings: [finding, ...findings] }) };
}

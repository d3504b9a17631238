// Adds to an explanation what the agent cannot measure: the pod's own NetworkPolicies.
import { distinct } from '../../../core/basics/collections.ts';
import { isLoopback } from '../../../core/basics/names.ts';
import { plain } from '../../../core/basics/text.ts';
import type { NotChecked } from '../../../core/cluster/statement.ts';
import type { Explanation } from '../../../core/explain/explanation.ts';
import { describeServer, dnsServiceOf, judgeDns } from '../../../core/explain/nameserver-policies.ts';
import { podFacts } from '../../../core/policy/pod.ts';
import { blocksOf, doubtsOf, unjudgedOf } from '../../../core/policy/words.ts';
import type { Kube } from '../../kube/api.ts';
import type { Pod } from '../../kube/pod.ts';
import { readPolicyFacts } from '../../policy/read.ts';
import { findingOf } from './finding.ts';

export interface CheckedExplanation extends Explanation {
  notChecked?: NotChecked[];
}

const unchecked = (reason: string): NotChecked => ({
  check: 'NetworkPolicies',
  reason: plain(reason, 2000),
  nodes: [],
  names: [],
});

export async function checkPolicies(kube: Kube, pod: Pod, explanation: Explanation): Promise<CheckedExplanation> {
  const { nameserver, namespace, hostNetwork, notes, findings, status } = explanation;
  const noting = (note: string): CheckedExplanation => ({ ...explanation, notes: [...notes, note], notChecked: [] });
  const skipping = (reason: string): CheckedExplanation => ({ ...explanation, notChecked: [unchecked(reason)] });
  if (hostNetwork) return noting('NetworkPolicies do not apply to a pod on the host network.');
  if (!nameserver) return skipping('The aggregator is too old to say what stands behind the nameserver.');
  if (isLoopback(nameserver.address)) return skipping('The nameserver is inside the pod, and may forward anywhere.');

  const facts = await readPolicyFacts(kube, distinct([{ namespace }, dnsServiceOf(nameserver)]));
  const caller = podFacts(pod);
  const paths = judgeDns(facts, namespace, caller, nameserver);
  const server = describeServer(nameserver);
  if (paths.length === 0) return skipping(`Nothing is ready behind ${server}.`);
  const notChecked = [...doubtsOf(paths), ...unjudgedOf(paths)].map(unchecked);
  if (paths.every(({ allowed }) => allowed))
    return { ...noting(`No NetworkPolicy keeps this pod from ${server}.`), notChecked };
  const finding = findingOf(caller.name, paths, nameserver, explanation);
  if (finding) return { ...explanation, notChecked, status: 'degraded', findings: [finding, ...findings] };
  // Only what could not be read or judged stands between this pod and a denial, so "healthy" would mislead.
  const isLikelyBlocked = status === 'healthy' && blocksOf(paths, undefined).length > 0;
  return { ...explanation, notChecked, status: isLikelyBlocked ? 'unknown' : status };
}

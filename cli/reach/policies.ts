import { distinct } from '../../core/basics/collections.ts';
import { dnsServiceOf } from '../../core/policy/dns.ts';
import type { PolicyFacts } from '../../core/policy/facts.ts';
import { podFacts } from '../../core/policy/pod.ts';
import type { CallerFacts } from '../../core/reach/model/facts.ts';
import type { Measurement } from '../../core/reach/model/measurement.ts';
import { podAt } from '../../core/reach/policies/flows.ts';
import type { Kube } from '../kube/api.ts';
import { readPolicyFacts, type Wanted } from '../policy/read.ts';

/** The policies at both ends of the path, at the caller's nameserver, and around the agent. `pods` are already read. */
export async function readPathPolicies(
  kube: Kube,
  measurement: Measurement,
  pods: CallerFacts['pods'],
): Promise<PolicyFacts> {
  const { caller, agent, lookup, backends } = measurement;
  const ends = distinct(backends.map((backend) => podAt(measurement, pods, backend).namespace));
  const wanted = distinct<Wanted>([
    { namespace: caller.namespace },
    { namespace: agent.namespace, pod: agent.pod },
    lookup?.nameserver && dnsServiceOf(lookup.nameserver),
    ...ends.map((namespace) => ({ namespace })),
  ]);
  const facts = await readPolicyFacts(kube, wanted);
  const known = Array.isArray(pods) ? pods : [];
  const namespaces = facts.namespaces.map((each) => ({
    ...each,
    pods: [...each.pods, ...known.filter(({ metadata }) => metadata?.namespace === each.name).map(podFacts)],
  }));
  return { ...facts, namespaces };
}

// The flows of one path, judged for the caller and for the agent that stands in for it.
import { isLoopback } from '../../basics/names.ts';
import { judgeDns } from '../../explain/nameserver-policies.ts';
import { namespaceIn, type PodFacts, type PolicyFacts } from '../../policy/facts.ts';
import { POD_AGENT_LABELS } from '../../policy/own-pods.ts';
import { receiver, sender } from '../../policy/parties.ts';
import { podFacts } from '../../policy/pod.ts';
import type { Flow, Party } from '../../policy/rules.ts';
import { type Judged, judgeFlow, type Side, withSides } from '../../policy/sides.ts';
import type { ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';

const UNLABELLED: PodFacts = { name: '', labels: {}, addresses: [], hostNetwork: false, containerPorts: [] };

/** The namespace and name of the pod at a backend's address, where they are known. */
function podAt(
  read: PolicyFacts,
  { address, namespace, pod, onHost }: ReachBackend,
): { namespace?: string; pod?: string } {
  if (pod || onHost) return { namespace, pod };
  const known = read.namespaces.flatMap(({ name, pods }) =>
    pods.filter(({ addresses }) => addresses.includes(address)).map((each) => ({ namespace: name, pod: each.name })),
  );
  return known[0] ?? {};
}

function flowTo({ measurement }: Path, read: PolicyFacts, from: Party, backend: ReachBackend): Flow {
  const { destination, protocol, target } = measurement;
  const { address, node, onHost, port } = backend;
  const isOutside = destination?.way === 'outside';
  const to = receiver(read, {
    address,
    node,
    onHost,
    ...podAt(read, backend),
    selector: destination?.service?.selector,
    name: isOutside && !target.isAddress ? target.host : undefined,
  });
  const [front] = measurement.fronts;
  const service = front && { address: front.address, port: front.port };
  return { from, to: isOutside && !backend.mayBePod ? { ...to, isPod: false } : to, protocol, port, service };
}

function judgeBackend(path: Path, read: PolicyFacts, from: Party, backend: ReachBackend): Judged {
  // A node's traffic may leave by its tunnel's address.
  const source = { ...from, node: path.measurement.caller.node, address: from.onHost ? undefined : from.address };
  const judged = judgeFlow(read, flowTo(path, read, source, backend));
  const way = path.measurement.destination?.way;
  if (way !== 'node-port' && way !== 'load-balancer') return judged;
  const rewritten = judgeFlow(read, { ...judged.flow, from: { ...source, address: undefined, isPod: false } });
  if (rewritten.Ingress.allowed === judged.Ingress.allowed) return judged;
  const doubts = ["On the way through a node port or load balancer, a node's address may replace the caller's."];
  return withSides(judged.flow, judged.Egress, { ...judged.Ingress, allowed: undefined, doubts });
}

/** With no pod named, a denial counts only if it holds whatever the labels are. */
function forCaller({ facts }: Path, judge: (pod: PodFacts | undefined) => Judged[]): Judged[] {
  if (facts?.pod) return judge(podFacts(facts.pod));
  const whatever = judge(undefined);
  const settle = (plain: Side, any: Side | undefined): Side =>
    plain.allowed === false && any?.allowed !== false
      ? { ...plain, allowed: undefined, doubts: ["It depends on the caller's labels. Name a pod with --pod."] }
      : plain;
  return judge(UNLABELLED).map(({ flow, Egress, Ingress }, index) =>
    withSides(flow, settle(Egress, whatever[index]?.Egress), settle(Ingress, whatever[index]?.Ingress)),
  );
}

export function callerFlow(path: Path, read: PolicyFacts, backend: ReachBackend): Judged {
  const { namespace } = path.measurement.caller;
  const [judged] = forCaller(path, (pod) => [
    judgeBackend(path, read, sender(read, namespace, pod, backend.address), backend),
  ]);
  return judged as Judged;
}

/** Empty where the caller needs no nameserver for this target, or where no policy can come between them. */
export function dnsFlows(path: Path, read: PolicyFacts): Judged[] {
  const { lookup, caller } = path.measurement;
  const nameserver = lookup?.nameserver;
  if (!nameserver || caller.hostNetwork || isLoopback(nameserver.address)) return [];
  if (lookup.lookups.every(({ fromHostsFile }) => fromHostsFile)) return [];
  return forCaller(path, (pod) => judgeDns(read, caller.namespace, pod, nameserver));
}

export function agentFlow(path: Path, read: PolicyFacts, backend: ReachBackend): Judged {
  const { namespace, pod, network, addresses } = path.measurement.agent;
  const home = namespaceIn(read, namespace);
  const known = home.pods.find(({ name }) => name === pod);
  const hostNetwork = network === 'host';
  const from = sender(read, namespace, { ...(known ?? UNLABELLED), addresses, hostNetwork }, backend.address);
  const labels = known ? from.labels : { known: hostNetwork ? {} : POD_AGENT_LABELS, complete: false };
  // Few may list the policies in whydns's namespace. Its own lets the agent out, and no other NetworkPolicy can undo that.
  const assumed = typeof home.policies === 'string' ? [{ ...home, policies: [] }] : [];
  return judgeBackend(path, { ...read, namespaces: [...assumed, ...read.namespaces] }, { ...from, labels }, backend);
}

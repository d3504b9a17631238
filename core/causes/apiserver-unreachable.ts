import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { type ConnectProbe, connectProbe, heartbeatProbe, kubeletDialProbe } from '../kinds/index.ts';
import type { Failure, Holds, Scene } from '../readings/index.ts';
import { allHold, anyOf, bad, excused, good, isBad, isGood, isUnknown, read } from '../readings/index.ts';
import { type Cause, judgeNodes } from '../reasoning/index.ts';
import { apiEndpoints } from '../topology/known-services.ts';
import { dialPodOf } from '../topology/topology.ts';

const ENDPOINTS_TRIED = 3;

/** How far the node's own host network gets. Each step further down points at another part. */
type HostReach = 'service' | 'endpoint' | 'nothing' | 'unseen';
type Proof = { holds: Holds; reach: HostReach; lines: string[] };

/** Reading the node's Lease, or else a pod's log, shows that the API server runs and answers the aggregator. */
function isApiRunning(scene: Scene, failure: Failure<ConnectProbe>): Holds {
  const { node } = failure.probe;
  if (!scene.inventory.noSystemRoles) return good(read.control(scene, heartbeatProbe(node), failure));
  const pod = dialPodOf(scene.topology, node);
  return pod ? good(read.control(scene, kubeletDialProbe(node, pod), failure)) : 'no';
}

function test(scene: Scene, failure: Failure<ConnectProbe>): Proof {
  const { probe } = failure;
  if (scene.inventory.noHostAgents) {
    const holds = read.isApiUnsettled(scene) ? 'no' : allHold(bad(failure), isApiRunning(scene, failure));
    return { holds, reach: 'unseen', lines: ['the API server answers the aggregator; no host agent can try the same'] };
  }
  const host = { node: probe.node, network: 'host' } as const;
  const viaService = read.control(scene, connectProbe(host, { ...probe, node: probe.peer }, 'api'), failure);
  const lines = [`the host network of ${probe.node}, to the same address: ${viaService.line()}`];
  if (isGood(viaService)) return { holds: bad(failure), reach: 'service', lines };
  // While the API server is away or has just returned, connections to it fail with no fault in the network.
  if (!isUnknown(viaService) && read.isApiUnsettled(scene)) return { holds: 'no', reach: 'nothing', lines };

  const endpoints = apiEndpoints(scene.inventory).slice(0, ENDPOINTS_TRIED);
  const direct = anyOf(endpoints.map((to) => read.control(scene, connectProbe(host, to, 'api'), failure)));
  lines.push(`the host network of ${probe.node}, straight to the API server: ${direct.line()}`);
  if (isUnknown(viaService) || isUnknown(direct)) return { holds: 'maybe', reach: 'nothing', lines };
  if (isGood(direct)) return { holds: bad(failure), reach: 'endpoint', lines };
  return { holds: allHold(bad(failure), isApiRunning(scene, failure)), reach: 'nothing', lines };
}

const FIXES: Record<HostReach, (where: string, servers: string) => string> = {
  service: (where, servers) =>
    `Let pods on ${where} reach ${servers}. Look for a firewall rule in the FORWARD chain, a security group that admits only the nodes' addresses, a missing masquerade rule, or a cluster-wide NetworkPolicy.`,
  endpoint: (where) =>
    `The API server answers at its own address, so the rules for its Service are wrong. Read the log of kube-proxy, or of what replaces it, on ${where}.`,
  unseen: (where, servers) =>
    `With no host agents, whydns cannot tell which part fails. Check the log of kube-proxy, or of what replaces it, on ${where}, the firewalls between its pods and ${servers}, and cluster-wide NetworkPolicies.`,
  nothing: (where, servers) =>
    `Check that ${servers} is the right address for the API server (its --advertise-address), and that firewalls let new connections from ${where} reach it.`,
};

export const apiserverUnreachable: Cause = {
  code: 'apiserver-unreachable',
  after: ['overlay-broken', 'probe-blocked', 'service-proxy-broken', 'pod-egress-blocked'],
  diagnose(scene) {
    const failures = read.failuresOf(scene, 'connect').filter(({ probe }) => probe.target === 'api');
    const verdicts = judgeNodes(scene, {
      suspects: failures.filter(read.isRepeated),
      test: (failure) => test(scene, failure),
      claims: (nodes) => failures.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, failures: proven, proofs }) {
        const front = list(proven.map(({ probe }) => `${probe.address} port ${probe.port}`));
        const servers = list(apiEndpoints(scene.inventory).map(({ address, port }) => `${address} port ${port}`));
        const reach = proofs[0]?.reach ?? 'nothing';
        return {
          severity: 'critical',
          summary: `Pods on ${where} cannot connect to the Kubernetes API${reach === 'service' ? ', although their node can' : ''}. Controllers and DNS pods there lose touch with the cluster once they reconnect or restart.`,
          evidence: [
            `pods to the API's Service, ${front}: ${read.lineOf(proven)}`,
            ...proofs.flatMap(({ lines }) => lines),
          ],
          fix: FIXES[reach](where, servers || 'the API server'),
        };
      },
    });
    if (!read.isApiUnsettled(scene)) return verdicts;
    const claimed = new Set(verdicts.flatMap(({ claims }) => claims));
    const rest = failures.filter((failure) => !claimed.has(failure) && isBad(failure));
    const reason = `${scene.inventory.noHostAgents ? 'Pods cannot' : 'Neither pods nor their nodes can'} connect, and the API server is away or has only just returned.`;
    const nodes = distinct(rest.map(({ probe }) => probe.node));
    return [...verdicts, ...excused(rest, { check: "the API's Service", reason, nodes })];
  },
};

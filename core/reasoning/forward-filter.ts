// Tells a firewall that drops what a node forwards from a broken overlay. No agent may read the firewall's rules.
import { distinct } from '../basics/collections.ts';
import { connectProbe, type DnsProbe, dnsProbe, type EchoProbe } from '../kinds/index.ts';
import type { Failure, Holds, Reading, Scene } from '../readings/index.ts';
import { allHold, anyOf, bad, good, isBad, isGood, notGood, read, UNTESTABLE } from '../readings/index.ts';
import { apiService } from '../topology/known-services.ts';
import { upstreamQuestion } from '../topology/questions.ts';
import { internalAddress, memberAt } from '../topology/topology.ts';
import { sharedUpstream } from '../topology/upstreams.ts';
import { fewOf, type Pairs } from './by-cut.ts';
import { clusterName } from './controls.ts';

export interface FilterProof {
  holds: Holds;
  /** Set where even two pods on the node cannot talk, which nothing outside the node could cause. */
  isCertain?: boolean;
  lines(): string[];
}

const NO: FilterProof = { holds: 'no', lines: () => [] };
const otherEnd = ({ node, peer }: EchoProbe, own: string): string => (node === own ? peer : node);

function upstreamFrom(scene: Scene, node: string): DnsProbe | undefined {
  const upstream = sharedUpstream(scene);
  const { outsideName } = scene.settings;
  return upstream && outsideName
    ? dnsProbe({ node, network: 'pod' }, upstream, upstreamQuestion(outsideName))
    : undefined;
}

/** A NetworkPolicy shuts our pods in just as well. But it covers every node, and spares the DNS replicas. */
function otherPodsReached(scene: Scene, node: string, cut: read.Cut, failure: Failure<EchoProbe>): Reading {
  const { replicas } = scene.topology.dns;
  const beside = replicas.filter((replica) => replica.node === node);
  const tried = beside.length > 0 || cut.working.size > 0 ? beside : replicas;
  const far = otherEnd(failure.probe, node);
  return anyOf(
    fewOf(tried).map((replica) => {
      const host = { node: replica.node === far ? node : far, network: 'host' } as const;
      return read.getsThrough(scene, clusterName(scene, host, replica), failure);
    }),
  );
}

/**
 * A broken overlay spares what needs no tunnel: other hosts, the world outside, and pods on the same node.
 * Where the kernel's setting is the suspect, pods on one node may still talk, since a bridge does not need it.
 */
export function forwardFilter(
  scene: Scene,
  node: string,
  pairs: Pairs,
  cut: read.Cut,
  suspect: 'firewall' | 'setting' = 'firewall',
): FilterProof {
  const [failure] = pairs;
  const pod = { node, network: 'pod' } as const;
  const front = apiService(scene.inventory);
  const apiProbe = front && connectProbe(pod, front, 'api');
  if (!failure || !read.mayFailToo(scene, apiProbe, failure)) return NO;

  const through = (probe: Parameters<typeof read.getsThrough>[1]) => read.getsThrough(scene, probe, failure);
  const peer = scene.topology.nodes.get(otherEnd(failure.probe, node));
  const address = peer && internalAddress(peer);
  const kubelet =
    peer && address ? { node: peer.name, network: 'host' as const, address, port: peer.kubeletPort } : undefined;
  const api = through(apiProbe);
  const otherHost = through(kubelet && connectProbe(pod, kubelet, 'kubelet'));
  const upstream = through(upstreamFrom(scene, node));
  const hosts = read.hostPath(scene, fewOf(pairs));

  const replica = scene.topology.dns.replicas.find((each) => each.node === node);
  const fromPod = replica ? through(clusterName(scene, pod, replica)) : UNTESTABLE;
  const fromHost = replica ? through(clusterName(scene, memberAt(scene.topology, node, 'host'), replica)) : UNTESTABLE;
  // Bridged packets meet the firewall only where bridge netfilter is on.
  const bypasses =
    isGood(fromPod) && (suspect === 'setting' || read.nodesWithBridgeNetfilter(scene, false).includes(node));
  const isCertain = isBad(fromPod) && isGood(fromHost);
  return {
    holds: allHold(
      bad(api),
      bad(otherHost),
      notGood(upstream),
      good(hosts),
      bypasses ? 'yes' : notGood(fromPod),
      notGood(otherPodsReached(scene, node, cut, failure)),
    ),
    isCertain,
    lines: () =>
      distinct([
        isCertain
          ? `pod to pod within ${node}: ${fromPod.line()}; its host to the same pod: ${fromHost.line()}`
          : undefined,
        `a pod on ${node} to the kubelet's port on ${peer?.name}: ${otherHost.line()}; to the API's Service: ${api.line()}`,
        isBad(upstream) ? `a pod on ${node} to the upstream resolver: ${upstream.line()}` : undefined,
      ]),
  };
}

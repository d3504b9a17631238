import { distinct } from '../basics/collections.ts';
import { type DnsProbe, isNoReply } from '../kinds/index.ts';
import { excused, impossible, isBad, read, type Scene } from '../readings/index.ts';
import { type Cause, clusterName, judgeNodes, losesAlone, lossLines } from '../reasoning/index.ts';

const REMOTE_REPLICAS_ASKED = 2;
const CHECK = 'Services from the host network';

/** The same address from a pod there, and the remote backends from the host network itself. */
function controlsFor(scene: Scene, probe: DnsProbe): (DnsProbe | undefined)[] {
  const remote = scene.topology.dns.replicas.filter(({ node }) => node !== probe.node).slice(0, REMOTE_REPLICAS_ASKED);
  const fromPod = remote[0] && clusterName(scene, { node: probe.node, network: 'pod' }, probe.server);
  return [fromPod, ...remote.map((replica) => clusterName(scene, probe, replica))];
}

export const hostToServiceBroken: Cause = {
  code: 'host-to-service-broken',
  after: ['service-proxy-broken'],
  holdRounds: 2,
  diagnose(scene) {
    const all = scene.failures.filter(({ probe }) => probe.kind === 'dns' && probe.purpose === 'from-host');
    // Even a wrong answer shows that the host reached the Service. Pods get it too, and their causes name it.
    const answered = excused(all.filter(({ fault }) => !isNoReply(fault)));
    const failures = read.unanswered(scene, 'from-host');
    if (failures.length === 0) return answered;
    // Kubernetes does not promise nodes a way to Services. Its lack is a fault only where one has been seen.
    if (!read.hostsHaveReachedService(scene)) {
      const reason =
        "These probes got no reply from cluster DNS's Service address on any host. Some network plugins do not offer hosts that way.";
      return [...answered, ...impossible(failures, { check: CHECK, reason })];
    }
    const verdicts = judgeNodes(scene, {
      suspects: failures,
      test: ({ probe }) => losesAlone(scene, probe, controlsFor(scene, probe)),
      claims: (nodes) => failures.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, proofs }) {
        const { howMany, own, controls } = lossLines(proofs);
        return {
          severity: 'critical',
          summary: `From the host network of ${where}, ${howMany} queries to a Service address fail, while pods there get through. Host-network pods cannot reach backends on other nodes.`,
          evidence: [
            `host to ${scene.topology.dns.serviceServer?.address}: ${own}`,
            `pods to the same address, and the host straight to remote backends: ${controls}`,
          ],
          fix: `This is the mark of VXLAN checksum offload. On ${where}, run for the overlay's device (such as flannel.1 or vxlan.calico): ethtool -K DEVICE tx-checksum-ip-generic off.`,
        };
      },
    });
    const claimed = new Set(verdicts.flatMap(({ claims }) => claims));
    const rest = failures.filter((failure) => !claimed.has(failure));
    const lasting = rest.filter(isBad);
    const nodes = distinct(lasting.map(({ probe }) => probe.node));
    const reason =
      'These hosts get no reply, and nothing shows that they reach pods on other nodes at all. Kubernetes does not promise that.';
    return [...verdicts, ...answered, ...excused(rest), ...impossible(lasting, { check: CHECK, reason, nodes })];
  },
};

import { distinct } from '../../basics/collections.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { judgeNodes } from '../by-node.ts';
import { type Cause, excused, excusedForGood } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { compareLoss, describeLoss, howMany } from '../loss.ts';
import { plannedDns, unanswered, type View } from '../view.ts';

const REMOTE_REPLICAS_ASKED = 2;

const isFromHost = (probe: { kind: string; purpose?: string }): boolean => probe.purpose === 'from-host';

/** The same address from a pod there, and the remote backends from the host itself. */
function controlsFor({ topology }: View, probe: DnsProbe): (DnsProbe | undefined)[] {
  const { question, replicas } = topology.dns;
  if (!question) return [];
  const remote = replicas.filter(({ node }) => node !== probe.node).slice(0, REMOTE_REPLICAS_ASKED);
  return [
    remote.length > 0 ? dnsProbe({ node: probe.node, network: 'pod' }, probe.server, question) : undefined,
    ...remote.map((replica) => dnsProbe(probe, replica, question)),
  ];
}

/** Kubernetes does not promise hosts a way to Services. Only where one has been seen is its lack a fault. */
function hostsHaveAWay(view: View): boolean {
  return (
    plannedDns(view, 'from-host').some(({ lastOkAt }) => lastOkAt !== undefined) ||
    view.followUps.some(({ probe, samples }) => isFromHost(probe) && samples.some(({ answer }) => answer))
  );
}

export const hostToServiceBroken: Cause = {
  code: 'host-to-service-broken',
  holdRounds: 2,
  diagnose(view) {
    const failures = view.failures.filter(({ probe }) => isFromHost(probe));
    if (failures.length === 0) return [];
    if (!hostsHaveAWay(view)) {
      const reason = "No host has reached cluster DNS's Service address, which some network plugins do not offer.";
      return excusedForGood(failures, { check: 'Services from the host network', reason });
    }
    const verdicts = judgeNodes({
      suspects: unanswered(view, 'from-host'),
      test: ({ probe }) => compareLoss(view, probe, controlsFor(view, probe)),
      claims: (nodes) => failures.filter(({ probe }) => nodes.has(probe.node)),
      statement(nodes, proofs) {
        const where = describeNodes(view, nodes);
        const losses = proofs.map(({ subject }) => subject);
        return {
          severity: 'critical',
          summary: `From the host network of ${where}, ${howMany(losses)} queries to a Service address fail, while pods there get through. Host-network pods cannot reach backends on other nodes.`,
          evidence: [
            `host to ${view.topology.dns.serviceServer?.address}: ${describeLoss(losses)}`,
            `pods to the same address, and the host straight to remote backends: ${describeLoss(proofs.map(({ controls }) => controls))}`,
          ],
          fix: `This is the mark of VXLAN checksum offload. On ${where}, run for the overlay's device (such as flannel.1 or vxlan.calico): ethtool -K DEVICE tx-checksum-ip-generic off.`,
        };
      },
    });
    const claimed = new Set(verdicts.flatMap(({ claims }) => claims));
    const rest = failures.filter((failure) => !claimed.has(failure));
    const lasting = rest.filter(({ confirmed }) => confirmed);
    const nodes = distinct(lasting.map(({ probe }) => probe.node));
    const reason = 'These hosts do not reach pods on other nodes either, which Kubernetes does not promise.';
    return [
      ...verdicts,
      excused(rest),
      ...excusedForGood(lasting, { check: 'Services from the host network', reason, nodes }),
    ];
  },
};

import { bad, type Failure, read } from '../readings/index.ts';
import { type Cause, cutEvidence, dnsImpact, judgeCut } from '../reasoning/index.ts';

const SYSCTLS = { IPv4: 'net.ipv4.ip_forward', IPv6: 'net.ipv6.conf.all.forwarding' } as const;

/** The node's own packets need no forwarding, unless they go to a pod. */
const needsForwarding = ({ probe }: Failure): boolean =>
  probe.network === 'pod' || probe.kind === 'report' || (probe.kind === 'dns' && probe.purpose === 'from-host');

export const forwardingOff: Cause = {
  code: 'forwarding-off',
  after: ['pod-cidr-conflict', 'conntrack-full'],
  perFamily: true,
  diagnose: (scene) =>
    judgeCut(scene, {
      holds: (_, node, cut) => bad(read.forwarding(scene, node, cut)),
      claims: ({ nodes }) => read.lostAt(scene, nodes).filter(needsForwarding),
      tell: (side) => ({
        severity: 'critical',
        summary: `IP forwarding is off on ${side.where}, so pods there reach nothing beyond their own node${dnsImpact(scene, side, 'and')}.`,
        evidence: [`${SYSCTLS[scene.topology.family]} is 0 on ${side.where}`, ...cutEvidence(scene, side)],
        fix: `Run on ${side.where}: sysctl -w ${SYSCTLS[scene.topology.family]}=1. Then find what turned it off, often a hardening profile or a file in /etc/sysctl.d.`,
      }),
    }),
};

import { type Cause, pending, present } from '../cause.ts';
import { cutEvidence, describeNodes, dnsImpact, findCut, sortNodes } from '../cut.ts';
import { inspect } from '../inspection.ts';
import { lostAt } from '../travel.ts';
import type { Failure } from '../view.ts';

const SYSCTLS = { IPv4: 'net.ipv4.ip_forward', IPv6: 'net.ipv6.conf.all.forwarding' } as const;

export const forwardingOff: Cause = {
  code: 'forwarding-off',
  holdRounds: 1,
  diagnose(view) {
    const cut = findCut(view);
    if (!cut) return [];
    const { family } = view.topology;
    const { fails: nodes, unknown } = sortNodes(cut, (_, node) => {
      const reading = inspect(view, { node, network: 'host' }, cut.since);
      if (typeof reading === 'string') return reading;
      return reading.forwards[family] === false ? 'fails' : 'works';
    });
    // The host's own packets need no forwarding, unless they go to a pod.
    const claims = (at: string[]): Failure[] =>
      lostAt(view, new Set(at)).filter(
        ({ probe }) =>
          probe.network === 'pod' || probe.kind === 'report' || (probe.kind === 'dns' && probe.purpose === 'from-host'),
      );
    if (unknown.length > 0 || (nodes.length > 0 && !cut.settled)) return [pending(claims([...nodes, ...unknown]))];
    if (nodes.length === 0) return [];
    const where = describeNodes(view, nodes);
    return [
      present(claims(nodes), {
        severity: 'critical',
        nodes,
        summary: `IP forwarding is off on ${where}, so pods there reach nothing beyond their own node${dnsImpact(view, cut, nodes).replace(', so', ', and')}.`,
        evidence: [`${SYSCTLS[family]} is 0 on ${where}`, ...cutEvidence(view, { ...cut, note: undefined }, nodes)],
        fix: `Run on ${where}: sysctl -w ${SYSCTLS[family]}=1. Then find what turned it off, often a hardening profile or a file in /etc/sysctl.d.`,
      }),
    ];
  },
};

import { distinct } from '../basics/collections.ts';
import { type Failure, isBad, isGood, isUnknown, read } from '../readings/index.ts';
import type { Cause, FilterProof } from '../reasoning/index.ts';
import { cutEvidence, describeNodes, dnsImpact, forwardFilter, judgeCut } from '../reasoning/index.ts';
import { pluginName, pluginState } from '../reasoning/network-advice.ts';

const SYSCTLS = { IPv4: 'net.ipv4.ip_forward', IPv6: 'net.ipv6.conf.all.forwarding' } as const;
const IPTABLES = { IPv4: 'iptables', IPv6: 'ip6tables' } as const;
const NODES_QUOTED = 2;

/** The node's own packets need no forwarding, unless they go to a pod. */
const needsForwarding = ({ probe }: Failure): boolean =>
  probe.network === 'pod' || probe.kind === 'report' || (probe.kind === 'dns' && probe.purpose === 'from-host');

export const forwardingOff: Cause = {
  code: 'forwarding-off',
  after: ['pod-cidr-conflict', 'conntrack-full'],
  outageRounds: 2.4,
  perFamily: true,
  diagnose(scene) {
    const [sysctl, iptables] = [SYSCTLS[scene.topology.family], IPTABLES[scene.topology.family]];
    const switchedOff = new Set<string>();
    const contrasts: string[] = [];
    const filtered = new Map<string, FilterProof>();
    return judgeCut(scene, {
      holds(pairs, node, cut) {
        const setting = read.forwarding(scene, node, cut);
        const contrast = isBad(setting) ? read.forwardingContrast(scene, node, cut.working) : undefined;
        const isOdd = contrast && isBad(contrast);
        const suspect = contrast && !isGood(contrast) ? 'setting' : 'firewall';
        // With no node left that works, the contrast lasts only as long as its samples. The proof must be ready by then.
        const proof = isOdd && cut.working.size > 0 ? undefined : forwardFilter(scene, node, pairs, cut, suspect);
        if (isOdd) contrasts.push(contrast.line());
        if (isOdd || !proof || (suspect === 'setting' && proof.holds === 'yes')) {
          switchedOff.add(node);
          return 'yes';
        }
        if (isUnknown(setting)) return 'maybe';
        if (proof.holds === 'yes') filtered.set(node, proof);
        return proof.holds;
      },
      claims: ({ nodes }) => read.lostAt(scene, nodes).filter(needsForwarding),
      tell(side) {
        // The nodes that were not examined go with the majority.
        const isFiltered = (node: string): boolean =>
          filtered.has(node) || (!switchedOff.has(node) && filtered.size > switchedOff.size);
        const off = describeNodes(
          scene,
          side.nodes.filter((node) => !isFiltered(node)),
        );
        const dropping = describeNodes(scene, side.nodes.filter(isFiltered));
        const proofs = [...filtered.values()].sort((a, b) => Number(b.isCertain) - Number(a.isCertain));
        const drops = proofs[0]?.isCertain ? 'drops' : 'seems to drop';
        const what = distinct([
          off ? `IP forwarding is off on ${off}` : undefined,
          dropping ? `${off ? 'a' : 'A'} firewall on ${dropping} ${drops} forwarded packets` : undefined,
        ]);
        return {
          severity: 'critical',
          summary: `${what.join(', and ')}, so pods there reach nothing beyond their own node${dnsImpact(scene, side, 'and')}.`,
          evidence: distinct([
            off ? [`${sysctl} is 0 on ${off}`, ...contrasts.slice(0, 1)].join('; ') : undefined,
            ...proofs.slice(0, NODES_QUOTED).flatMap((proof) => proof.lines()),
            ...cutEvidence(scene, side),
          ]),
          fix: distinct([
            off
              ? `Run "sysctl -w ${sysctl}=1" as root on ${off}. Then find what turned it off, often a hardening profile or a file in /etc/sysctl.d.`
              : undefined,
            dropping
              ? `Run "${iptables} -S FORWARD; nft list ruleset" as root on ${dropping}. If the forward policy or a rule drops, accept the pods' range there, and find what set it, often Docker, ufw or firewalld. If nothing drops, check ${pluginName(scene.inventory)}'s pod there. ${pluginState(scene.inventory, side.nodes.filter(isFiltered))}`
              : undefined,
          ]).join(' '),
        };
      },
    });
  },
};

import { distinct } from '../basics/collections.ts';
import type { DnsProbe } from '../kinds/index.ts';
import { awaited, bad, isBad, isGood, isUnknown, present, type Reading, read, type Scene } from '../readings/index.ts';
import { type Cause, describeNodes, judgeNodes } from '../reasoning/index.ts';

const NODES_EXAMINED = 12;
const SYSCTLS = { IPv4: 'net.bridge.bridge-nf-call-iptables', IPv6: 'net.bridge.bridge-nf-call-ip6tables' } as const;

const fixFor = (where: string): string =>
  `Run "modprobe br_netfilter; sysctl -w ${SYSCTLS.IPv4}=1 ${SYSCTLS.IPv6}=1" as root on ${where}. Make both last, in /etc/modules-load.d and /etc/sysctl.d.`;

/** On a node with no replica, DNS works although other Services fail. There only the setting can show the fault. */
function oddNodes(scene: Scene): (Reading & { node: string })[] {
  const off = read.nodesWithBridgeNetfilter(scene, false);
  // A cluster that does without the setting, as with eBPF, does so on all nodes.
  if (off.length === 0 || off.length > read.nodesWithBridgeNetfilter(scene, true).length) return [];
  const settled = off.filter((node) => !read.isNewNode(scene, node));
  return settled.slice(0, NODES_EXAMINED).map((node) => ({ ...read.podsRouted(scene, node), node }));
}

export const bridgeNetfilterOff: Cause = {
  code: 'bridge-netfilter-off',
  after: ['overlay-broken', 'dns-replica-down'],
  perFamily: true,
  diagnose(scene) {
    const { serviceServer, replicas } = scene.topology.dns;
    const odd = oddNodes(scene);
    const nodes = odd.filter(isBad).map(({ node }) => node);
    const where = describeNodes(scene, nodes);
    const setting =
      nodes[0] &&
      `${SYSCTLS[scene.topology.family]} is off on ${where}, whose pods share a bridge; most nodes have it on`;
    const mayStayOnNode = ({ node, transport, server }: DnsProbe): boolean =>
      transport === 'udp' && server.address === serviceServer?.address && replicas.some((each) => each.node === node);
    const verdicts = judgeNodes(scene, {
      suspects: read.unanswered(scene, 'cluster').filter(({ probe }) => mayStayOnNode(probe)),
      test(failure) {
        // A look at the setting spares a burst, for which a wide outage has little budget.
        const setting = read.bridgeNetfilter(scene, failure.probe.node, failure);
        const source = isGood(setting) || isUnknown(setting) ? setting : read.replySource(scene, failure);
        return { holds: bad(source), source };
      },
      claims: (at) => read.lostOnTheWayToReplicas(scene, at).filter(({ probe }) => probe.network === 'pod'),
      tell: (found) => ({
        severity: 'critical',
        summary: `On ${found.where}, bridged packets bypass iptables, so pods get no reply from a Service whose backend is on the same node.`,
        evidence: distinct([...found.proofs.map(({ source }) => source.line()), setting]),
        fix: fixFor(found.where),
      }),
    });
    const [seen, ...rest] = verdicts;
    if (seen?.state === 'present')
      return [{ ...seen, nodes: distinct([...(seen.nodes ?? []), ...nodes]).sort() }, ...rest];
    if (!setting) return odd.some(isUnknown) ? [...verdicts, ...awaited()] : verdicts;
    const summary = `On ${where}, bridged packets bypass iptables, so pods are likely to get no reply from a Service whose backend is on the same node.`;
    const fix = fixFor(where);
    return [
      ...verdicts,
      ...present([], { severity: 'warning', nodes: nodes.sort(), summary, evidence: [setting], fix }),
    ];
  },
};

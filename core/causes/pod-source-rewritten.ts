import { distinct, groupBy } from '../basics/collections.ts';
import { isInRange } from '../basics/names.ts';
import { present, read, type Scene } from '../readings/index.ts';
import { type Cause, describeNodes } from '../reasoning/index.ts';
import { ownsAddress } from '../topology/topology.ts';

const QUOTED = 4;

/** A masquerade puts in an address of its own node, so that node is at one end of every path that shows the address. */
function rewriters({ topology }: Scene, seenAs: string, paths: read.Rewrite[]): string[] {
  const ends = paths.slice(0, 1).flatMap(({ from, to }) => [from, to]);
  const common = ends.filter((node) => paths.every(({ from, to }) => from === node || to === node));
  const owners = common.filter((name) => {
    const node = topology.nodes.get(name);
    return node && (ownsAddress(node, seenAs) || node.podCidrs.some((cidr) => isInRange(seenAs, cidr)));
  });
  return [owners, common].find((nodes) => nodes.length > 0) ?? paths.map(({ from }) => from);
}

export const podSourceRewritten: Cause = {
  code: 'pod-source-rewritten',
  after: [],
  perFamily: true,
  holdRounds: 2,
  diagnose(scene) {
    const rewrites = read.rewrittenSources(scene);
    if (rewrites.length === 0) return [];
    const byAddress = [...groupBy(rewrites, ({ seenAs }) => seenAs)];
    const blamed = byAddress.map(([seenAs, paths]) => rewriters(scene, seenAs, paths));
    const nodes = distinct(blamed.flat()).sort();
    const where = describeNodes(scene, nodes);
    return present([], {
      severity: 'warning',
      nodes,
      tied: blamed.some((each) => each.length > 1),
      summary: `Packets between pods lose their source address on ${where}. They still arrive, but NetworkPolicies and programs that go by the sending pod's address do not recognise it.`,
      evidence: rewrites
        .slice(0, QUOTED)
        .map(({ from, to, seenAs }) => `the pod agent on ${to} sees the one on ${from} as ${seenAs}`),
      fix: `On ${where}, find the masquerade or SNAT rule that matches traffic between pods (iptables -t nat -S POSTROUTING, or nft list ruleset). Make it spare the whole pod range, in the settings of what wrote it: flannel's Network, Calico's IP pools, or ip-masq-agent's nonMasqueradeCIDRs.`,
    });
  },
};

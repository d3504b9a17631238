import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import {
  allHold,
  type Failure,
  isBad,
  isUnknown,
  notBad,
  type Reading,
  read,
  type Scene,
  UNTESTABLE,
} from '../readings/index.ts';
import {
  type Cause,
  crossing,
  cutEvidence,
  dnsImpact,
  fewOf,
  judgeCut,
  type Pairs,
  type Side,
  unlessUnheard,
} from '../reasoning/index.ts';
import { pluginState, tunnelAdvice } from '../reasoning/network-advice.ts';
import { type Member, memberAt, NETWORKS } from '../topology/topology.ts';
import { tunnelFaults } from '../topology/tunnels.ts';

const TUNNELS_QUOTED = 3;
const MACS_EXAMINED = 12;

const LAYER_UNKNOWN =
  ' With no host agents, whydns cannot tell whether the overlay, a node or the network between the nodes is at fault.';

const fixForAnyLayer = (where: string): string =>
  `Check that the other nodes reach ${where} at all. If they do, check the routes to the pods, IP forwarding and the FORWARD chain.`;

const addressSetting = (annotation: string): string =>
  annotation.startsWith('flannel')
    ? "flannel's --iface, or --flannel-iface in k3s"
    : "Calico's IP_AUTODETECTION_METHOD";

function macOf(scene: Scene, node: string, [pair]: Pairs = []): Reading {
  if (!pair) return UNTESTABLE;
  return read.tunnelMac(scene, node, pair.probe.node === node ? pair.probe.peer : pair.probe.node, pair);
}

function wrongMacs(scene: Scene, { cut, nodes }: Side): (Reading & { node: string })[] {
  const examined = nodes.slice(0, MACS_EXAMINED);
  return examined.map((node) => ({ ...macOf(scene, node, cut.blamed.get(node)), node })).filter(isBad);
}

function sideEffects(scene: Scene, side: Side, claims: Failure[]): (string | undefined)[] {
  const queries = claims.filter(({ probe }) => probe.kind === 'dns' && probe.server.role === 'replica');
  const isRelayed = ({ state }: Partial<Member> = {}) => state?.reporting && state.route.endsWith('-host');
  const relayed = [...scene.topology.nodes.keys()].filter((node) =>
    NETWORKS.some((network) => isRelayed(memberAt(scene.topology, node, network))),
  );
  return [
    queries[0] && `queries to DNS replicas across those paths: ${read.tally(queries, side.cut)}`,
    relayed[0] && `agents on ${list(relayed)} reach the aggregator only over the host network`,
  ];
}

export const overlayBroken: Cause = {
  code: 'overlay-broken',
  after: ['pod-cidr-conflict', 'conntrack-full', 'forwarding-off', 'packet-loss', 'pod-route-missing', 'probe-blocked'],
  outageRounds: 1.6,
  perFamily: true,
  diagnose: (scene) =>
    judgeCut(scene, {
      // With no host agents, the layer is not known. The summary and the fix then say so.
      holds: (pairs, node) =>
        allHold(notBad(read.hostPath(scene, fewOf(pairs))), isUnknown(macOf(scene, node, pairs)) ? 'maybe' : 'yes'),
      claims: (side) => crossing(scene, side, 'overlay'),
      tell(side, claims) {
        const { cut, nodes, where } = side;
        const others = nodes.length === 2 && cut.tied ? 'each other' : 'pods on other nodes';
        const tunnels = tunnelFaults(scene.topology, [...nodes, ...cut.unheard]);
        const [tunnel] = tunnels;
        const hostsUnseen = scene.inventory.noHostAgents && !tunnel;
        const macs = wrongMacs(scene, side);
        const misaddressed = list(macs.map(({ node }) => node));
        const macFault =
          misaddressed && ` The tunnel device on ${misaddressed} has another MAC address than the other nodes send to.`;
        const macFix =
          misaddressed &&
          `Restart flannel on ${misaddressed}, so that it announces the present MAC address. To keep systemd from changing it again, set MACAddressPolicy=none for flannel's devices in a .link file.`;
        return unlessUnheard(side, {
          severity: 'critical',
          tied: cut.tied,
          summary: `Pods on ${where} cannot exchange ${cut.transport === 'tcp' ? 'TCP ' : ''}packets with ${others}${dnsImpact(scene, side)}.${tunnel ? ` By the Nodes' annotations, ${tunnel.says}.` : ''}${macFault}${hostsUnseen ? LAYER_UNKNOWN : ''}`,
          evidence: distinct([
            ...cutEvidence(scene, side),
            cut.note,
            ...tunnels.slice(0, TUNNELS_QUOTED).map(({ annotation, says }) => `${annotation}: ${says}`),
            ...macs.slice(0, TUNNELS_QUOTED).map((mac) => mac.line()),
            ...sideEffects(scene, side, claims),
          ]),
          fix: [
            macFix || (hostsUnseen && fixForAnyLayer(where)),
            !macFix &&
              tunnel &&
              `Make the network plugin on ${where} use an address that is the node's alone and that the other nodes reach (${addressSetting(tunnel.annotation)}), and restart its pod there. If the address is as intended, look at the tunnel's traffic.`,
            !macFix && tunnelAdvice(scene.inventory, nodes, where),
            pluginState(scene.inventory, nodes),
          ]
            .filter(Boolean)
            .join(' '),
        });
      },
    }),
};

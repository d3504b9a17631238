// GET /api/v1/network: every node in brief, and the worst ones with their paths.
import { addTo, distinct } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { NodeInfo } from '../../core/cluster/inventory.ts';
import type { Series } from '../../core/evidence/series.ts';
import type { OpenFinding } from '../../core/findings/tracker.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { type ReplicaLoad, replicaLoads } from '../../core/report/dns-load.ts';
import { muteOf } from '../../core/report/mutes.ts';
import { NETWORKS, silentNetworks, type Topology } from '../../core/topology/topology.ts';
import { byHealth, emptyTally, type Health, inNameOrder, type Tally, tallyOf } from './health.ts';
import { type BriefPath, inDetail, legsBySender, type Path, type PathKind, pathsFrom } from './paths.ts';

const MAX_MAPPED_NODES = 5000;
export const MAX_DETAILED_NODES = 20;
const MAX_PATHS_A_NODE = 48;
const MAX_REPLICAS = 50;
/** These causes name the nodes of the replicas at fault, and say nothing against the nodes themselves. */
const OF_REPLICAS = [
  'dns-api-disconnected',
  'dns-overloaded',
  'dns-replica-down',
  'dns-replica-stale',
  'dns-zone-forward-broken',
];

export interface NodeView {
  name: string;
  health: Health;
  /** An open finding above info names it. */
  blamed: boolean;
  /** The codes of those findings. */
  blamedFor: string[];
  /** They name it only as the place where a DNS replica runs. */
  onlyReplica: boolean;
  /** Why it cannot be fully checked. */
  gap?: string;
  tallies: Record<PathKind, Tally>;
  /** To and from it, worst first. */
  paths: Path[];
}

export interface ReplicaView extends ReplicaLoad {
  health: Health;
  /** Of the nodes that ask it. */
  askers: Tally;
}

export interface NetworkView {
  /** Of all nodes, whatever the search. */
  tally: Tally;
  paths: Record<PathKind, Tally>;
  /** By name. */
  map: { name: string; health: Health }[];
  matching: number;
  /** Those that match the search, worst first. */
  nodes: NodeView[];
  replicaCount: number;
  /** Worst first. */
  replicas: ReplicaView[];
}

type BriefNode = Omit<NodeView, 'paths'>;

interface Touching {
  tallies: Record<PathKind, Tally>;
  /** The nodes at which those paths start. */
  senders: string[];
}

const emptyTallies = (): Record<PathKind, Tally> => ({ pod: emptyTally(), host: emptyTally(), dns: emptyTally() });

function overall({ failing, suspect, ok }: Tally): Health {
  if (failing > 0 && ok === 0) return 'failing';
  if (failing + suspect > 0) return 'suspect';
  return ok > 0 ? 'ok' : 'unknown';
}

function gapOf({ name, ready, leaving, unsupported }: NodeInfo, topology: Topology): string | undefined {
  if (unsupported) return `no agent can run on ${unsupported}`;
  if (leaving) return 'being removed';
  if (!ready) return 'NotReady';
  const silent = silentNetworks(topology, name);
  if (silent.length === 0) return undefined;
  return silent.length > 1 ? 'neither agent reports' : `its ${silent[0]} agent does not report`;
}

/** A node that only has some paths to a broken peer is suspect, so that the one at fault stands out. */
function viewNode(node: NodeInfo, tallies: NodeView['tallies'], blaming: OpenFinding[], topology: Topology): BriefNode {
  const gap = gapOf(node, topology);
  const all = (health: Health): number => tallies.pod[health] + tallies.host[health] + tallies.dns[health];
  const cutOff = NETWORKS.some((network) => overall(tallies[network]) === 'failing');
  const passing = all('ok') > 0 && !gap ? 'ok' : 'unknown';
  const blamed = blaming.length > 0;
  const own = blaming.filter(({ code }) => !OF_REPLICAS.includes(code));
  const otherwise = blamed || all('failing') + all('suspect') > 0 ? 'suspect' : passing;
  const isAtFault = own.some(({ severity }) => severity === 'critical' || all('failing') > 0);
  return {
    name: node.name,
    health: cutOff || isAtFault ? 'failing' : otherwise,
    blamed,
    blamedFor: distinct(blaming.map(({ code }) => code)),
    onlyReplica: blamed && own.length === 0,
    gap,
    tallies,
  };
}

function byUrgency(a: BriefNode, b: BriefNode): number {
  const cut = ({ tallies }: BriefNode): number => tallies.pod.failing + tallies.host.failing;
  return byHealth(a, b) || +b.blamed - +a.blamed || cut(b) - cut(a);
}

export function* viewNetwork(assessment: Assessment, search = ''): Steps<NetworkView> {
  const { snapshot, topology, findings } = assessment;
  const bySender = yield* legsBySender(assessment);
  const legsOf = (sender: string): Series[] => bySender.get(sender) ?? [];
  const paths = emptyTallies();
  const touching = new Map<string, Touching>();
  const asking = new Map<string, Tally>();

  function touch(node: string, { kind, from, health }: BriefPath): void {
    const touched = touching.get(node) ?? { tallies: emptyTallies(), senders: [] };
    if (touched.senders.length === 0) touching.set(node, touched);
    if (touched.senders.at(-1) !== from) touched.senders.push(from);
    touched.tallies[kind][health]++;
  }

  function withPaths(node: BriefNode): NodeView {
    const shown = (touching.get(node.name)?.senders ?? [])
      .flatMap((sender) => pathsFrom(legsOf(sender), assessment))
      .filter(({ kind, from, to }) => from === node.name || (kind !== 'dns' && to === node.name))
      .sort(byHealth)
      .slice(0, MAX_PATHS_A_NODE);
    return { ...node, paths: shown.map((path) => inDetail(path, legsOf(path.from), assessment)) };
  }

  for (const legs of bySender.values()) {
    for (const path of pathsFrom(legs, assessment)) {
      const { kind, from, to, health } = path;
      paths[kind][health]++;
      touch(from, path);
      if (kind === 'dns') {
        const askers = asking.get(to) ?? emptyTally();
        askers[health]++;
        asking.set(to, askers);
      } else touch(to, path);
    }
    yield;
  }
  const blaming = new Map<string, OpenFinding[]>();
  for (const finding of findings.filter((each) => each.severity !== 'info' && !muteOf(each, snapshot)))
    for (const node of finding.nodes ?? []) addTo(blaming, node, finding);
  const nodes: BriefNode[] = [];
  yield* visit(inNameOrder(snapshot.inventory.nodes), (node) => {
    const tallies = touching.get(node.name)?.tallies ?? emptyTallies();
    nodes.push(viewNode(node, tallies, blaming.get(node.name) ?? [], topology));
  });
  const matching = nodes
    .filter(({ name }) => name.includes(search))
    .sort((a, b) => +(b.name === search) - +(a.name === search) || byUrgency(a, b));

  const replicas = replicaLoads(assessment).map((replica) => {
    const askers = asking.get(replica.name) ?? emptyTally();
    return { ...replica, health: overall(askers), askers };
  });
  return {
    tally: tallyOf(nodes),
    paths,
    map: nodes.slice(0, MAX_MAPPED_NODES).map(({ name, health }) => ({ name, health })),
    matching: matching.length,
    nodes: matching.slice(0, MAX_DETAILED_NODES).map(withPaths),
    replicaCount: replicas.length,
    replicas: replicas.sort((a, b) => byHealth(a, b) || b.askers.failing - a.askers.failing).slice(0, MAX_REPLICAS),
  };
}

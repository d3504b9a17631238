// GET /api/v1/network: every node in brief, and the worst ones with their paths.
import { addTo, distinct } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { NodeInfo } from '../../core/cluster/inventory.ts';
import type { OpenFinding } from '../../core/findings/tracker.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { type ReplicaLoad, replicaLoads } from '../../core/report/dns-load.ts';
import { muteOf } from '../../core/report/mutes.ts';
import { NETWORKS, silentNetworks, type Topology } from '../../core/topology/topology.ts';
import { byHealth, byName, type Health, type Tally, tallyOf } from './health.ts';
import { type Path, type PathKind, pathsOf } from './paths.ts';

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

function talliesOf(paths: Path[]): Record<PathKind, Tally> {
  const ofKind = (wanted: PathKind): Tally => tallyOf(paths.filter(({ kind }) => kind === wanted));
  return { pod: ofKind('pod'), host: ofKind('host'), dns: ofKind('dns') };
}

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
function viewNode(node: NodeInfo, paths: Path[], blaming: OpenFinding[], topology: Topology): NodeView {
  const tallies = talliesOf(paths);
  const gap = gapOf(node, topology);
  const all = tallyOf(paths);
  const cutOff = NETWORKS.some((network) => overall(tallies[network]) === 'failing');
  const passing = all.ok > 0 && !gap ? 'ok' : 'unknown';
  const blamed = blaming.length > 0;
  const own = blaming.filter(({ code }) => !OF_REPLICAS.includes(code));
  const otherwise = blamed || all.failing + all.suspect > 0 ? 'suspect' : passing;
  const isAtFault = own.some(({ severity }) => severity === 'critical' || all.failing > 0);
  return {
    name: node.name,
    health: cutOff || isAtFault ? 'failing' : otherwise,
    blamed,
    blamedFor: distinct(blaming.map(({ code }) => code)),
    onlyReplica: blamed && own.length === 0,
    gap,
    tallies,
    paths: paths.toSorted(byHealth).slice(0, MAX_PATHS_A_NODE),
  };
}

function byUrgency(a: NodeView, b: NodeView): number {
  const cut = ({ tallies }: NodeView): number => tallies.pod.failing + tallies.host.failing;
  return byHealth(a, b) || +b.blamed - +a.blamed || cut(b) - cut(a);
}

export function* viewNetwork(assessment: Assessment, search = ''): Steps<NetworkView> {
  const { snapshot, topology, findings } = assessment;
  const paths = yield* pathsOf(assessment);
  const touching = new Map<string, Path[]>();
  const asking = new Map<string, Path[]>();
  yield* visit(paths, (path) => {
    addTo(touching, path.from, path);
    addTo(path.kind === 'dns' ? asking : touching, path.to, path);
  });
  const blaming = new Map<string, OpenFinding[]>();
  for (const finding of findings.filter((each) => each.severity !== 'info' && !muteOf(each, snapshot)))
    for (const node of finding.nodes ?? []) addTo(blaming, node, finding);
  const nodes: NodeView[] = [];
  yield* visit(snapshot.inventory.nodes, (node) => {
    nodes.push(viewNode(node, touching.get(node.name) ?? [], blaming.get(node.name) ?? [], topology));
  });
  nodes.sort((a, b) => byName(a.name, b.name));
  yield;
  const matching = nodes
    .filter(({ name }) => name.includes(search))
    .sort((a, b) => +(b.name === search) - +(a.name === search) || byUrgency(a, b));

  const replicas = replicaLoads(assessment).map((replica) => {
    const askers = tallyOf(asking.get(replica.name) ?? []);
    return { ...replica, health: overall(askers), askers };
  });
  return {
    tally: tallyOf(nodes),
    paths: talliesOf(paths),
    map: nodes.slice(0, MAX_MAPPED_NODES).map(({ name, health }) => ({ name, health })),
    matching: matching.length,
    nodes: matching.slice(0, MAX_DETAILED_NODES),
    replicaCount: replicas.length,
    replicas: replicas.sort((a, b) => byHealth(a, b) || b.askers.failing - a.askers.failing).slice(0, MAX_REPLICAS),
  };
}

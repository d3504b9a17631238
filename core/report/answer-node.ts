// What a sweep can say of one node.
import { addTo, distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import type { Series } from '../evidence/series.ts';
import type { Shelf } from '../evidence/series-index.ts';
import { recordsOf } from '../probes/answer.ts';
import { isActive, silentNetworks } from '../topology/topology.ts';
import { fine, type Outcome, unsure } from './answer.ts';
import { AGAIN, type Answering, codesOf, explaining, failing, idsOf, isSerious, mutedRemark } from './answering.ts';
import { whyInactive } from './coverage.ts';
import { blindEssentials, ESSENTIALS } from './essentials.ts';

/** Of the probes that a node runs, those that ask after a name are about that name. */
function nodeOf({ probe }: Series): string | undefined {
  if (probe.kind === 'host' || probe.kind === 'target') return undefined;
  if (probe.kind !== 'dns') return probe.node;
  return probe.purpose === 'service' || probe.purpose === 'extra' ? undefined : (probe.owner ?? probe.node);
}

/** The planned series of each of these nodes, in one walk. */
export function seriesByNode({ assessment }: Answering, nodes: Set<string>): Map<string, Series[]> {
  const byNode = new Map<string, Series[]>();
  for (const series of nodes.size > 0 ? assessment.snapshot.series.values() : []) {
    const node = nodeOf(series);
    if (series.everyMs !== undefined && node !== undefined && nodes.has(node)) addTo(byNode, node, series);
  }
  return byNode;
}

function inactive(node: NodeInfo): Outcome {
  const isDown = !node.unsupported && !node.leaving;
  return unsure(
    `${whyInactive(node)} whydns does not probe it.`,
    isDown ? 'Run "kubectl describe node" to see why, and sweep again once it is Ready.' : undefined,
  );
}

const isOn =
  (shelf: Shelf) =>
  ({ probe }: Series): boolean =>
    shelf === (probe.kind === 'dns' ? `dns ${probe.purpose}` : probe.kind);

/** A lookup of a node's name counts as a success even where it finds no record, so its answer is read too. */
function passes({ probe, failures, lastOkAt, samples }: Series): boolean {
  if (failures > 0 || lastOkAt === undefined) return false;
  return probe.kind !== 'dns' || !probe.owner || recordsOf(samples.at(-1)?.answer, probe.type).length > 0;
}

export function answerNode(name: string, own: Series[], answering: Answering): Outcome {
  const { assessment, findings, isTelling, undecided } = answering;
  const { snapshot, topology, diagnosis } = assessment;
  const blaming = findings.filter(({ nodes }) => nodes.includes(name));
  if (blaming.some(isSerious)) return failing('It is blamed for', blaming.filter(isSerious));
  const node = snapshot.inventory.nodes.find((each) => each.name === name);
  if (!node) return unsure('whydns knows no such node.', 'Check the name with "kubectl get nodes".');
  if (!isActive(node)) return inactive(node);

  const explained = explaining(own, answering);
  const shared = explained.filter((finding) => isSerious(finding) && finding.nodes.length === 0);
  if (shared.length > 0) return failing('It is affected by', shared);
  const silent = silentNetworks(topology, name);
  if (silent.length > 0) {
    return unsure(
      silent.length > 1 ? 'Its agents do not report.' : `Its ${silent[0]} agent does not report.`,
      `Look at "kubectl -n ${snapshot.inventory.namespace} get pods -o wide".`,
    );
  }
  const isOpen = ({ probe, failures }: Series): boolean =>
    undecided.has(probe.id) || (failures > 0 && diagnosis.withheld.size > 0 && !diagnosis.impossible.has(probe.id));
  if (own.some(isOpen)) return unsure('Some of its probes fail, and it is too early to say why.', AGAIN);

  const planned = (shelf: Shelf): Series[] => own.filter(isOn(shelf));
  const identity = [
    { name: 'its name', series: planned('dns node-name') },
    { name: 'its kubelet', series: planned('kubelet-dial') },
  ].filter(({ series }) => series.length > 0);
  const blind = [
    ...blindEssentials(assessment, planned),
    ...identity.filter(({ series }) => !series.some(isTelling)).map((each) => each.name),
  ];
  if (blind.length > 0) return unsure(`No probe has shown the state of ${list(blind)}.`, AGAIN);

  const others = explained.filter(isSerious);
  const passed = [
    ...ESSENTIALS.filter(({ shelf, includes }) => planned(shelf).some((it) => includes(it.probe) && passes(it))),
    ...identity.filter(({ series }) => series.some(passes)),
  ].map((each) => each.name);
  const summary =
    others.length > 0
      ? `It is not at fault. Some of its probes fail because of ${codesOf(others)} on ${list(others.flatMap(({ nodes }) => nodes))}.`
      : `It passed the checks of ${list(passed, passed.length)}.`;
  const bearing = distinct([...blaming, ...explained]);
  return { ...fine(summary + mutedRemark(bearing)), findings: idsOf(bearing) };
}

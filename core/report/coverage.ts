// What a report rests on, and what it leaves out.

import { distinct, groupBy } from '../basics/collections.ts';
import { count, duration, list } from '../basics/words.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import type { NotChecked } from '../cluster/statement.ts';
import { lastSampledAt } from '../evidence/series.ts';
import type { Area } from '../kinds/kind.ts';
import { SHELVES } from '../kinds/table.ts';
import { isLocal } from '../kinds/traits.ts';
import type { Assessment } from '../loop/monitor.ts';
import { REST_OF_COMPLETE_SWEEP } from '../loop/out-of-time.ts';
import type { Probe } from '../probes/probe.ts';
import { isStandalone } from '../topology/standalone.ts';
import { isActive, type Member, reportsIn } from '../topology/topology.ts';
import { droppedResults } from './dropped.ts';
import { leftOutBy } from './restrictions.ts';

export interface Coverage {
  planned: number;
  /** Those with a result, from an agent that still reports. */
  checked: number;
  oldestSeconds: number;
}

const AREA_NAMES: Record<Area, string> = {
  paths: 'paths between nodes',
  clusterDns: 'cluster DNS',
  outside: 'outside names and search domains',
  services: 'Service names',
  hosts: 'ingress hosts',
  configured: 'names and targets from the config',
  nodeNames: "node names, and the API server's calls to kubelets",
};

export function noCoverage(): Record<Area, Coverage> {
  const entries = Object.keys(AREA_NAMES).map((area) => [area, { planned: 0, checked: 0, oldestSeconds: 0 }]);
  return Object.fromEntries(entries) as Record<Area, Coverage>;
}

export function coverageOf({ snapshot, topology }: Assessment): Record<Area, Coverage> {
  const reports = reportsIn(topology);
  const coverage = noCoverage();
  for (const { shelf, area } of SHELVES) {
    if (area === undefined) continue;
    const all = snapshot.index.planned(shelf);
    let [checked, oldestAt] = [0, snapshot.now];
    for (const series of all) {
      const lastAt = lastSampledAt(series);
      if (lastAt === undefined || !(reports(series.probe) || isLocal(series.probe))) continue;
      checked++;
      if (lastAt < oldestAt) oldestAt = lastAt;
    }
    const covered = coverage[area];
    covered.planned += all.length;
    covered.checked += checked;
    covered.oldestSeconds = Math.max(covered.oldestSeconds, Math.round((snapshot.now - oldestAt) / 1000));
  }
  return coverage;
}

function note(check: string, reason: string, nodes: string[] = []): NotChecked {
  return { check, reason, nodes: distinct(nodes).sort(), names: [] };
}

export function whyInactive({ unsupported, leaving }: NodeInfo): string {
  if (unsupported) return `No agent can run on ${unsupported}.`;
  return leaving ? 'The node is being removed.' : 'The node is NotReady.';
}

function agentGap({ reporting, state }: Member): string | undefined {
  if (!reporting || !state) return 'The agent does not report.';
  if (state.facts.probeLevel === 0) return 'The agent is too old to test for loss, size limits and socket styles.';
  if (state.facts.relayFull) return 'Its relay is full, so agents that need it cannot report.';
  return state.facts.listenErrors.length > 0
    ? `The agent cannot listen: ${state.facts.listenErrors.join('; ')}`
    : undefined;
}

/** With no cluster, nothing is missing but results. */
function standaloneGaps({ snapshot, diagnosis }: Assessment): NotChecked[] {
  const unanswered = [...snapshot.series.values()].filter(({ samples, everyMs }) => everyMs && samples.length === 0);
  const gap = (reason: string, probes: Probe[]): NotChecked[] =>
    [...groupBy(probes, ({ kind }) => (kind === 'host' ? 'names' : 'the resolver'))].map(([check, group]) => ({
      ...note(check, reason),
      names: group.flatMap((probe) => (probe.kind === 'host' ? [probe.host.name] : [])),
    }));
  return [
    ...gap(
      'Some probes gave no result in time.',
      unanswered.map(({ probe }) => probe),
    ),
    ...gap(
      'Some probes failed, and time ran out before they showed why.',
      diagnosis.undecided.map(({ probe }) => probe),
    ),
    ...diagnosis.notChecked,
  ];
}

export function notCheckedOf(assessment: Assessment, coverage: Record<Area, Coverage>): NotChecked[] {
  const { snapshot, topology, diagnosis, undecided } = assessment;
  const { inventory, settings, now } = snapshot;
  if (isStandalone(topology)) return standaloneGaps(assessment);
  // A report is called complete unless it has this note.
  const rest = diagnosis.notChecked.filter(({ check }) => check === REST_OF_COMPLETE_SWEEP);
  if (!inventory.loaded) return [note('the cluster', 'The Kubernetes API has not been read yet.'), ...rest];
  if (settings.paused)
    return [note('everything', 'All probing is paused by the config. Findings stand as they were.'), ...rest];

  const notes = inventory.gaps.map(({ resource, reason }) => note(resource, reason));
  if (inventory.staleSince !== undefined) {
    notes.push(
      note(
        'changes to the cluster',
        `The Kubernetes API has been out of reach, or has refused us, for ${duration(now - inventory.staleSince)}; this report rests on the last inventory.`,
      ),
    );
  }
  for (const [reason, nodes] of groupBy(
    inventory.nodes.filter((node) => !isActive(node)),
    whyInactive,
  )) {
    notes.push(
      note(
        'nodes',
        reason,
        nodes.map(({ name }) => name),
      ),
    );
  }
  for (const [network, members] of groupBy(topology.members.values(), (member) => member.network)) {
    for (const [reason, group] of groupBy(members, agentGap)) {
      if (reason)
        notes.push(
          note(
            `the ${network} network`,
            reason,
            group.map(({ node }) => node),
          ),
        );
    }
  }
  notes.push(...droppedResults(snapshot));
  notes.push(...leftOutBy(inventory).map(({ check, reason }) => note(check, reason)));
  if (!topology.dns.question)
    notes.push(note('cluster DNS', "No pod agent's search list has shown the cluster domain."));
  else if (!topology.dns.service) notes.push(note('DNS replicas', "No Service stands behind the pods' nameserver."));
  if (settings.outsideName === null) notes.push(note('outside names', 'Turned off, as for an air gap.'));
  if (settings.poolLabels.length > 0)
    notes.push(note('paths between node pools', `The config separates nodes by ${list(settings.poolLabels)}.`));
  if (settings.excludedNamespaces.length > 0)
    notes.push(note('namespaces', `The config excludes ${list(settings.excludedNamespaces)}.`));
  for (const [area, { planned, checked }] of Object.entries(coverage) as [Area, Coverage][]) {
    if (checked < planned)
      notes.push(note(AREA_NAMES[area], `No result yet for ${planned - checked} of ${count(planned, 'probe')}.`));
  }
  if (undecided) {
    const nodes = diagnosis.undecided
      .filter(({ probe }) => probe.kind !== 'host')
      .map(({ probe }) => ('peer' in probe ? probe.peer : probe.node));
    notes.push(note('failing probes', 'Some probes fail, and it is too early to say why.', nodes));
  }
  const names = diagnosis.undecided.flatMap(({ probe }) => (probe.kind === 'host' ? [probe.host.name] : []));
  if (names.length > 0) notes.push({ ...note('failing hosts', 'It is too early to say why they fail.'), names });
  return [...notes, ...diagnosis.notChecked];
}

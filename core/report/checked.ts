// The one line in which a healthy report says what it rests on. It names only what gave a usable result.
import { count, list } from '../basics/words.ts';
import type { Shelf } from '../evidence/series-index.ts';
import type { Assessment } from '../loop/monitor.ts';
import type { Probe } from '../probes/probe.ts';
import { isStandalone } from '../topology/standalone.ts';
import { ESSENTIALS } from './essentials.ts';
import { isTellingIn, wasNotFollowed } from './results.ts';

function subjectOf(probe: Probe): string {
  if (probe.kind === 'dns') return probe.name;
  if (probe.kind === 'host') return probe.host.name;
  return probe.kind === 'target' ? probe.target.label : probe.node;
}

/** Gives "3 nodes", or "2 of 3 nodes". */
const outOf = (done: number, all: number, what: string): string =>
  `${done < all ? `${done} of ` : ''}${count(all, what)}`;

export function checkedLine(assessment: Assessment): string {
  const { snapshot, topology } = assessment;
  const { planned } = snapshot.index;
  const isTelling = isTellingIn(assessment);
  const any = (shelf: Shelf, name: string, includes: (probe: Probe) => boolean = () => true): string | undefined =>
    planned(shelf).some((series) => includes(series.probe) && isTelling(series)) ? name : undefined;

  function counted(what: string, ...shelves: Shelf[]): string | undefined {
    const done = new Set<string>();
    const lacking: string[] = [];
    for (const series of shelves.flatMap((shelf) => planned(shelf))) {
      if (isTelling(series) && !wasNotFollowed(series)) done.add(subjectOf(series.probe));
      else lacking.push(subjectOf(series.probe));
    }
    const left = new Set(lacking.filter((subject) => !done.has(subject)));
    return done.size > 0 ? outOf(done.size, done.size + left.size, what) : undefined;
  }

  const searchDomains = any('dns suffix', 'search domains');
  if (isStandalone(topology))
    return `Checked ${list([any('dns outside', 'the resolver'), searchDomains, counted('name', 'host')])} from this machine.`;

  const parts = [
    ...ESSENTIALS.map(({ shelf, name, includes }) => any(shelf, name, includes)),
    searchDomains,
    any('echo', 'the host network', ({ network }) => network === 'host'),
    counted('Service name', 'dns service'),
    counted('node name', 'dns node-name'),
    counted('kubelet', 'kubelet-dial'),
    counted('ingress host', 'host'),
    counted('configured name', 'dns extra'),
    counted('configured target', 'target'),
  ];
  const silent = new Set<string>();
  for (const { node, reporting } of topology.members.values()) if (!reporting) silent.add(node);
  const nodes = outOf(topology.nodes.size - silent.size, snapshot.inventory.nodes.length, 'node');
  return `Checked from ${nodes}: ${list(parts, parts.length)}.`;
}

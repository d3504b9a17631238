// The checks without which "healthy" would mean nothing. Any other gap is only listed as not checked.
import type { Series } from '../evidence/series.ts';
import type { Shelf } from '../evidence/series-index.ts';
import type { Assessment } from '../loop/monitor.ts';
import type { Probe } from '../probes/probe.ts';
import { poolOf } from '../topology/topology.ts';
import { isTellingIn } from './results.ts';

export interface Essential {
  name: string;
  shelf: Shelf;
  includes(probe: Probe): boolean;
  /** Whether this layout calls for the check even though no probe of it could be planned. */
  isDue(assessment: Assessment): boolean;
}

function hasNodesInOnePool({ topology, snapshot }: Assessment): boolean {
  const nodes = [...topology.nodes.keys()];
  return new Set(nodes.map((node) => poolOf(topology, snapshot.settings, node))).size < nodes.length;
}

export const ESSENTIALS: readonly Essential[] = [
  { name: 'the pod network', shelf: 'echo', includes: ({ network }) => network === 'pod', isDue: hasNodesInOnePool },
  {
    name: 'cluster DNS',
    shelf: 'dns cluster',
    includes: (probe) => probe.kind === 'dns' && probe.server.role === 'nameserver',
    isDue: () => true,
  },
  {
    name: "the API's Service",
    shelf: 'connect',
    includes: (probe) => probe.kind === 'connect' && probe.target === 'api',
    // Evidence that an earlier release saved has no such probes.
    isDue: () => false,
  },
  {
    name: 'outside names',
    shelf: 'dns outside',
    includes: () => true,
    isDue: ({ snapshot }) => snapshot.settings.outsideName !== null,
  },
];

/** The names of the essential checks that have told us nothing, among these series or else in the whole cluster. */
export function blindEssentials(assessment: Assessment, planned?: (shelf: Shelf) => Series[]): string[] {
  const isTelling = isTellingIn(assessment);
  return ESSENTIALS.filter(({ shelf, includes, isDue }) => {
    if (shelf === 'dns outside' && assessment.snapshot.precedents?.outsideNames === 'unforwarded') return false;
    const all = (planned ?? assessment.snapshot.index.planned)(shelf);
    if (all.some((series) => includes(series.probe) && isTelling(series))) return false;
    return all.some(({ probe }) => includes(probe)) || isDue(assessment);
  }).map(({ name }) => name);
}

// In a dual-stack cluster a cause looks at each address family by itself.

import { distinct, groupBy, memoized } from '../basics/collections.ts';
import { type Family, familyOf } from '../basics/names.ts';
import type { Series } from '../evidence/series.ts';
import type { Shelf } from '../evidence/series-index.ts';
import { isLookup } from '../kinds/traits.ts';
import type { Probe } from '../probes/probe.ts';
import type { Topology } from '../topology/topology.ts';
import type { Cause, Verdict } from './cause.ts';
import type { View } from './view.ts';

type Present = Verdict & { state: 'present' };

/** Whether it was planned for the second family. All else goes with the first. */
function isOf(second: Family, probe: Probe): boolean {
  if (probe.kind === 'echo') return probe.network === 'pod' && familyOf(probe.address) === second;
  const isClusterDns = isLookup(probe) && (probe.server.role === 'service' || probe.server.role === 'replica');
  return isClusterDns && familyOf(probe.server.address) === second;
}

const splitBy = (second: Family) => memoized((all: Series[]) => groupBy(all, ({ probe }) => isOf(second, probe)));
const SPLITS = { IPv4: splitBy('IPv4'), IPv6: splitBy('IPv6') };

function narrowed(view: View, second: Topology, isSecond: boolean): View {
  const planned = (shelf: Shelf): Series[] => SPLITS[second.family](view.planned(shelf)).get(isSecond) ?? [];
  return {
    ...view,
    topology: isSecond ? second : view.topology,
    failures: view.failures.filter(({ probe }) => isOf(second.family, probe) === isSecond),
    planned: planned as View['planned'],
  };
}

/** A fault of both families is one finding. */
function merge(found: { family: Family; verdict: Present }[]): Verdict[] {
  const [first] = found;
  if (!first) return [];
  const families = found.map(({ family }) => family).sort();
  const same = found.every(({ verdict }) => verdict.nodes?.join() === first.verdict.nodes?.join());
  return [
    {
      ...first.verdict,
      families,
      claims: found.flatMap(({ verdict }) => verdict.claims),
      nodes: distinct(found.flatMap(({ verdict }) => verdict.nodes ?? [])).sort(),
      tied: found.some(({ verdict }) => verdict.tied),
      summary: same
        ? `${families.join(' and ')}: ${first.verdict.summary}`
        : found.map(({ family, verdict }) => `${family}: ${verdict.summary}`).join(' '),
      evidence: found.flatMap(({ family, verdict }) => verdict.evidence.map((line) => `${family}, ${line}`)),
    },
  ];
}

/** For a cause with at most one finding. */
export function perFamily(cause: Cause): Cause {
  return {
    ...cause,
    diagnose(view) {
      const second = view.topology.secondFamily;
      if (!second) return cause.diagnose(view);
      const verdicts = [narrowed(view, second, false), narrowed(view, second, true)].flatMap((each) =>
        cause.diagnose(each).map((verdict) => ({ family: each.topology.family, verdict })),
      );
      return [
        ...merge(verdicts.flatMap(({ family, verdict }) => (verdict.state === 'present' ? [{ family, verdict }] : []))),
        ...verdicts.map(({ verdict }) => verdict).filter(({ state }) => state !== 'present'),
      ];
    },
  };
}

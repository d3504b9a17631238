// What the last part of a complete sweep takes from its survey. The verdict rests on what is so at the end: whatever
// looked wrong is run again, and what passed minutes ago counts only towards the coverage.
import { distinct } from '../basics/collections.ts';
import { type Steps, visit } from '../basics/steps.ts';
import { canRun } from '../evidence/runnable.ts';
import { lastSampledAt, type Series } from '../evidence/series.ts';
import type { EvidenceStore } from '../evidence/store.ts';
import type { Conclusion, Diagnosis } from '../findings/engine.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { recordsOf } from '../kinds/index.ts';
import { concernsTenant, isLocal, sameTarget } from '../kinds/traits.ts';
import { isSparse, type Probe } from '../probes/probe.ts';
import { ownsAddress, type Topology } from '../topology/topology.ts';
import { NOT_TRIED_AGAIN } from './out-of-time.ts';
import type { Survey, Surveyed } from './survey.ts';
import type { Earlier, Swept } from './sweep.ts';

export interface CarryOver extends Earlier {
  /** Takes back what rests only on old failures, and says which those are. */
  withoutUnproven(swept: Swept): Swept;
  /** Adds the survey's passes where the sweep has no result. Gives how many probes could have had one, and have none. */
  fillIn(swept: Swept): Steps<number>;
}

/** The node whose name or kubelet it tests. */
function namedNode(probe: Probe): string | undefined {
  if (probe.kind === 'kubelet-dial') return probe.node;
  return probe.kind === 'dns' && probe.purpose === 'node-name' ? probe.owner : undefined;
}

export function subjectOf(probe: Probe): string {
  if (probe.kind === 'host') return probe.host.name;
  return namedNode(probe) ?? (probe.kind === 'dns' ? probe.name : probe.node);
}

/** It passed, and yet a cause may have something to say of it. */
function isOdd({ probe, outcomes }: Surveyed, topology: Topology): boolean {
  const last = outcomes.at(-1);
  if (probe.kind === 'host') return outcomes.length > 1 || Boolean(last?.host && inspect(probe, last.host).broken);
  const node = topology.nodes.get(namedNode(probe) ?? '');
  if (probe.kind !== 'dns' || !node || !last) return false;
  const addresses = recordsOf(last.answer, probe.type);
  return addresses.length === 0 || !addresses.every((address) => ownsAddress(node, address));
}

/** `isThorough` says whether what the survey has not seen must still run. `isFocused` is for a sweep of some names. */
export function* carryOver(
  { probes, failing }: Survey,
  store: EvidenceStore,
  { now: endedAt, topology: then }: { now: number; topology: Topology },
  { isThorough, isFocused, isPatient }: { isThorough: boolean; isFocused: boolean; isPatient(): boolean },
): Steps<CarryOver> {
  const suspects = new Set(failing);
  yield* visit(probes.values(), (each) => isOdd(each, then) && suspects.add(each));
  // A node's name and the call to its kubelet are judged together.
  const nodes = new Set(distinct([...suspects].map(({ probe }) => namedNode(probe))));
  const carried = new Map<string, Series>();

  function surveyed(probe: Probe): Surveyed | undefined {
    const known = probes.get(probe.id);
    return known && known.tries > 0 && sameTarget(known.probe, probe) ? known : undefined;
  }
  const isOld = (series: Series): boolean => (lastSampledAt(series) ?? endedAt) < endedAt;
  function hasNotFailedSince({ probe }: { probe: Probe }): boolean {
    const series = carried.get(probe.id);
    return series !== undefined && (isOld(series) || series.failures === 0);
  }
  const isUnproven = ({ severity, claims }: Conclusion): boolean =>
    severity !== 'info' && claims.length > 0 && claims.every(hasNotFailedSince);

  function overdue({ impossible }: Diagnosis, topology: Topology): Series[] {
    for (const [id, series] of carried) if (store.series.get(id) !== series) carried.delete(id);
    return [...carried.values()].filter(
      (series) => isOld(series) && canRun(series.probe, topology) && !impossible.has(series.probe.id),
    );
  }

  return {
    isPatient,
    admit(probe) {
      const known = surveyed(probe);
      if (!known && !isPatient() && probes.has(probe.id)) return 'optional';
      if (!known) return isThorough ? 'required' : undefined;
      const series = store.series.get(probe.id);
      const isSuspect = suspects.has(known) || nodes.has(namedNode(probe) ?? '');
      if (isSuspect && series && lastSampledAt(series) === undefined && known.outcomes.length > 0) {
        for (const outcome of known.outcomes) store.record(probe, outcome);
        carried.set(probe.id, series);
      }
      return 'optional';
    },
    overdue: (diagnosis, topology) => overdue(diagnosis, topology).map(({ probe }) => probe),
    backlog: ({ conclusions, undecided }) =>
      conclusions.filter(isUnproven).flatMap(({ claims }) => claims).length +
      undecided.filter(({ probe }) => concernsTenant(probe)).length,

    withoutUnproven(swept) {
      const { diagnosis, topology } = swept;
      const conclusions = diagnosis.conclusions.filter((each) => !isUnproven(each));
      const told = [...conclusions.flatMap(({ claims }) => claims), ...diagnosis.expected];
      const explained = new Set(told.map(({ probe }) => probe.id));
      const left = overdue(diagnosis, topology).filter(({ probe, failures }) => failures && !explained.has(probe.id));
      if (left.length === 0 && conclusions.length === diagnosis.conclusions.length) return swept;
      const standing = new Set(conclusions.map(({ id }) => id));
      const names = distinct(left.map(({ probe }) => subjectOf(probe))).sort();
      const note = {
        check: NOT_TRIED_AGAIN,
        reason: 'There was no time to see whether it still fails.',
        nodes: [],
        names,
      };
      return {
        ...swept,
        findings: swept.findings.filter(({ id }) => standing.has(id)),
        undecided: swept.undecided || left.some(({ probe }) => !concernsTenant(probe)),
        diagnosis: {
          ...diagnosis,
          conclusions,
          notChecked: [...(left.length > 0 ? [note] : []), ...diagnosis.notChecked],
        },
      };
    },

    *fillIn({ topology, snapshot: { settings } }) {
      const lacking: Probe[] = [];
      const answering = new Set<Probe['kind']>();
      yield* visit(store.series.values(), (series) => {
        const { probe, everyMs } = series;
        if (everyMs === undefined) return;
        const known = surveyed(probe);
        const last = known && !failing.has(known) ? known.outcomes.at(-1) : undefined;
        if (last && lastSampledAt(series) === undefined) store.record(probe, last);
        // What was asked about is planned for every round.
        const isOwed = !isFocused || !isSparse({ probe, everyMs, rotating: false }, settings);
        if (lastSampledAt(series) !== undefined) answering.add(probe.kind);
        else if (isOwed && canRun(probe, topology)) lacking.push(probe);
      });
      // Where the API server lets no call of a kind through, no sweep can do better.
      const isDenied = (probe: Probe): boolean => isLocal(probe) && !answering.has(probe.kind) && !!surveyed(probe);
      return lacking.filter((probe) => !isDenied(probe)).length;
    },
  };
}

// What came of each planned probe, as far as a report may rely on it.

import { memoized } from '../basics/collections.ts';
import { FAILURES_TO_CONFIRM, type Series } from '../evidence/series.ts';
import type { Diagnosis } from '../findings/engine.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { leadsToLoopback } from '../ingress/loopback.ts';
import { isLocal } from '../kinds/traits.ts';
import type { Assessment } from '../loop/monitor.ts';
import { reportsIn } from '../topology/topology.ts';

/** For each failing probe that a cause explains, the id of that finding. */
export const explanationsOf = memoized(
  ({ conclusions }: Diagnosis) =>
    new Map(conclusions.flatMap(({ id, claims }) => claims.map(({ probe }) => [probe.id, id] as const))),
);

/** An ingress host that passed only because it leads to loopback, and so was not followed. */
export function wasNotFollowed(series: Series): boolean {
  const { probe } = series;
  const seen = probe.kind === 'host' && series.failures === 0 && series.samples.at(-1)?.host;
  return Boolean(seen && leadsToLoopback(inspect(probe, seen).chain));
}

/**
 * A probe has told us something if it passes, or if a finding explains its failure. One whose failure was only set
 * aside has not. A lost packet or two leave the last success standing.
 */
export function isTellingIn({ topology, diagnosis }: Assessment): (series: Series) => boolean {
  const reports = reportsIn(topology);
  const explained = explanationsOf(diagnosis);
  return ({ probe, lastOkAt, failures }) =>
    (reports(probe) || isLocal(probe)) &&
    ((lastOkAt !== undefined && failures < FAILURES_TO_CONFIRM) || (failures > 0 && explained.has(probe.id)));
}

import { duration, list } from '../../basics/words.ts';
import type { Series } from '../../evidence/series.ts';
import type { Inspection } from '../../probes/outcome.ts';
import { awaited, type Cause, excused, present } from '../cause.ts';
import { lostAt } from '../travel.ts';
import { canRun, failuresOf, type View } from '../view.ts';

const QUOTED = 6;
const DROPS_WITHIN_ROUNDS = 6;
// So full that the table itself may be why its agent cannot report.
const SILENCING_SHARE = 0.99;

type Table = NonNullable<Inspection['conntrack']>;

function describe(view: View, { probe, samples }: Series): string | undefined {
  const readings = samples.flatMap(({ at, more }): (Table & { at: number })[] =>
    more?.inspection?.conntrack ? [{ ...more.inspection.conntrack, at }] : [],
  );
  const last = readings.at(-1);
  const first = readings.find(({ at }) => at >= (last?.at ?? 0) - DROPS_WITHIN_ROUNDS * view.settings.roundMs);
  if (!first || !last) return undefined;
  const size = `${probe.node}: ${last.count} of ${last.max} entries`;
  if (last.drops > first.drops)
    return `${size}, and ${last.drops - first.drops} drops in ${duration(last.at - first.at)}`;
  const silenced = !canRun(probe, view.topology) && last.count >= last.max * SILENCING_SHARE;
  return silenced ? `${size} when its agent was last heard` : undefined;
}

export const conntrackFull: Cause = {
  code: 'conntrack-full',
  holdRounds: 1,
  diagnose(view) {
    const readings = failuresOf(view, 'inspect').filter(({ last }) => last.fault === 'table-full');
    const unclaimed = new Set([...readings, ...failuresOf(view, 'report')].map(({ probe }) => probe.node));
    if (unclaimed.size === 0) return [];
    const full = view
      .planned('inspect')
      .filter(({ probe, samples }) => unclaimed.has(probe.node) && samples.at(-1)?.fault === 'table-full')
      .map((series) => ({ node: series.probe.node, line: describe(view, series) }))
      .filter(({ line }) => line !== undefined);
    const nodes = full.map(({ node }) => node).sort();
    const coping = readings.filter(({ probe }) => !nodes.includes(probe.node));
    const verdicts = coping.some(({ confirmed }) => !confirmed) ? [awaited(coping)] : [excused(coping)];
    if (nodes.length === 0) return verdicts;
    return [
      ...verdicts,
      present([...readings.filter(({ probe }) => nodes.includes(probe.node)), ...lostAt(view, new Set(nodes))], {
        severity: 'critical',
        nodes,
        summary: `The connection-tracking table is full on ${list(nodes)}, so the kernel drops new connections and DNS queries there.`,
        evidence: full.slice(0, QUOTED).flatMap(({ line }) => line ?? []),
        fix: 'Raise nf_conntrack_max (kube-proxy sets it from conntrack.maxPerCore), and find what opens so many flows with: conntrack -L.',
      }),
    ];
  },
};

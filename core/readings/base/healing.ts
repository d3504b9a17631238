// Whether the failures behind a finding have given way to fresh success.
import { agentId } from '../../cluster/origin.ts';
import { lastSampledAt, type Series } from '../../evidence/series.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import { isLocal, type Probe } from '../../kinds/index.ts';
import { isActive } from '../../topology/topology.ts';
import { type Failure, isPassing, LAST } from './scene.ts';

export type Claim = Pick<Probe, 'id' | 'kind' | 'node' | 'network'>;

export const failedAt = (failure: Failure): number => failure[LAST].at;

/** The same question, whoever asks it. */
const withoutAsker = (probe: Claim): string => (isLocal(probe) ? probe.id : probe.id.slice(probe.id.indexOf(' ')));

function someAskerIsSilent(claims: Claim[], { agents, inventory }: Snapshot): boolean {
  const active = new Set(inventory.nodes.filter(isActive).map(({ name }) => name));
  const askers = new Set(claims.filter(({ node }) => active.has(node)).map(agentId));
  const reporting = new Set(agents.filter((state) => state.reporting).map(agentId));
  return [...askers].some((id) => !reporting.has(id));
}

/** The series that must pass before a finding clears. Undefined where nobody is left who could show that. */
function witnessesOf(claims: Claim[], snapshot: Snapshot): Series[] | undefined {
  const own = claims.flatMap(({ id }) => snapshot.series.get(id) ?? []);
  if (claims.length === 0 || own.length > 0) return own;
  // None is planned any more. If its work went to another agent, that one must succeed.
  const questions = new Set(claims.map(withoutAsker));
  const kinds = new Set(claims.map(({ kind }) => kind));
  const heirs = [...snapshot.series.values()].filter(
    ({ probe, everyMs }) => everyMs !== undefined && kinds.has(probe.kind) && questions.has(withoutAsker(probe)),
  );
  // Work also leaves the plan when nobody is left to do it, which is no sign of health.
  return heirs.length === 0 && someAskerIsSilent(claims, snapshot) ? undefined : heirs;
}

/** `overdue` are the probes that keep the finding open, and have not run since it was last confirmed. */
export function healing(
  snapshot: Snapshot,
  claims: Claim[],
  { since, confirmedAt }: { since: number; confirmedAt: number },
  isAccountedFor: (id: string) => boolean,
): { hasHealed: boolean; overdue: Probe[] } {
  const unproven = witnessesOf(claims, snapshot)?.filter(
    (series) => !isAccountedFor(series.probe.id) && !(isPassing(series) && (series.lastOkAt ?? 0) > since),
  );

  const overdue = (unproven ?? [])
    .filter((series) => (lastSampledAt(series) ?? 0) < confirmedAt)
    .map(({ probe }) => probe);
  return { hasHealed: unproven?.length === 0, overdue };
}

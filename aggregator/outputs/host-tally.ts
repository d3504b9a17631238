// Counts ingress hosts by closed sets of states, so that the metrics do not grow with the hosts.

import type { AcmeInfo, ChallengeInfo } from '../../core/cluster/host-info.ts';
import { canRun } from '../../core/evidence/runnable.ts';
import type { Sample } from '../../core/evidence/series.ts';
import { inspect } from '../../core/ingress/links/inspect.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { HostProbe } from '../../core/probes/probe.ts';

type Counts = Map<string, number>;

function chainState(probe: HostProbe, last: Sample | undefined): string {
  if (!last) return 'unchecked';
  if (!last.fault) return 'ok';
  const broken = last.fault === 'broken-link' && last.host ? inspect(probe, last.host).broken : undefined;
  return broken?.code ?? 'lookup-failed';
}

function challengeState({ presented, solver }: ChallengeInfo): string {
  if (!presented) return 'not-presented';
  return solver?.readyEndpoints === 0 ? 'solver-not-ready' : 'presented';
}

function certificateState({ certificate, caError }: AcmeInfo): string {
  if (caError !== undefined) return 'refused';
  if (!certificate) return 'unknown';
  return certificate.ready ? 'ready' : 'not-ready';
}

/** The states in `always` are given at zero too, so that a graph shows them fall. */
function count(states: string[], always: string[]): Counts {
  const counts: Counts = new Map(always.map((state) => [state, 0]));
  for (const state of states) counts.set(state, (counts.get(state) ?? 0) + 1);
  return counts;
}

export function tallyHosts({
  snapshot,
  topology,
}: Assessment): Record<'chains' | 'challenges' | 'certificates', Counts> {
  const chains = snapshot.index
    .planned('host')
    .flatMap(({ probe, samples }) =>
      probe.kind === 'host' ? [chainState(probe, canRun(probe, topology) ? samples.at(-1) : undefined)] : [],
    );
  const acme = snapshot.inventory.hosts.flatMap(({ acme, namespace }) =>
    acme && !snapshot.settings.excludedNamespaces.includes(namespace) ? [acme] : [],
  );
  const challenges = acme.flatMap(({ challenge }) => (challenge ? [challengeState(challenge)] : []));
  return {
    chains: count(chains, ['ok', 'unchecked']),
    challenges: count(challenges, ['not-presented', 'solver-not-ready', 'presented']),
    certificates: count(acme.map(certificateState), ['ready', 'not-ready', 'refused', 'unknown']),
  };
}

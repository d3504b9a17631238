// Questions about any probe, answered from its row of the table. `Traits` documents each answer.
import type { Settings } from '../cluster/settings.ts';
import { BURST_MARK, type Burstable, runsOf } from '../probes/burst.ts';
import type { Fault } from '../probes/fault.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { LocalProbe, LookupProbe, Probe } from '../probes/probe.ts';
import { KINDS, kindOf } from './table.ts';

export function isLocal(probe: Pick<Probe, 'kind'>): probe is LocalProbe {
  return kindOf(probe).runsOn === 'aggregator';
}

export function isLookup(probe: Probe): probe is LookupProbe {
  return kindOf(probe).isLookup;
}

export function isPacedCentrally(probe: Probe): boolean {
  return kindOf(probe).pacedBy === 'aggregator';
}

export function levelOf(probe: Probe): number {
  return kindOf(probe).level(probe);
}

export function judge(probe: Probe, outcome: Outcome): Fault | undefined {
  return kindOf(probe).judge(probe, outcome);
}

export function sameTarget(a: Probe, b: Probe): boolean {
  return a === b || (a.kind === b.kind && kindOf(a).sameTarget(a, b));
}

/** Whether it goes to a tenant's servers or names, which are probed more sparingly than the cluster's own. */
export function concernsTenant(probe: Probe): boolean {
  return kindOf(probe).load(probe) === 'hosts';
}

export function callsApi(probe: Probe): boolean {
  return kindOf(probe).load(probe) === 'api';
}

export function leavesCluster(probe: Probe): boolean {
  return kindOf(probe).leavesCluster(probe);
}

export function timeoutOf(probe: Probe, settings: Settings): number {
  return kindOf(probe).timeoutMs(probe, settings);
}

/** Whatever the kind, bursts and the probes of a tenant run one at a time. */
export function mayOverlap(probe: Probe): boolean {
  return kindOf(probe).mayOverlap(probe) && !concernsTenant(probe) && !runsOf(probe);
}

export function isWatchedForLoss(probe: Probe): probe is Burstable {
  return kindOf(probe).bursts?.isWatched(probe) ?? false;
}

export function burstOf<P extends Burstable>(probe: P, runs: number = KINDS[probe.kind].bursts.runs): P {
  return { ...probe, id: probe.id + BURST_MARK, runs };
}

export function describeProbe(probe: Probe): string {
  return kindOf(probe).describe(probe);
}

export function checkOf(probe: Probe): string | undefined {
  return kindOf(probe).check(probe);
}

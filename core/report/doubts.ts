// Why a cluster with no finding still cannot be called healthy.
import { count, duration, list } from '../basics/words.ts';
import type { Area } from '../kinds/kind.ts';
import type { Assessment } from '../loop/monitor.ts';
import { isStandalone } from '../topology/standalone.ts';
import { type Member, membersOn } from '../topology/topology.ts';
import type { Coverage } from './coverage.ts';
import { blindEssentials } from './essentials.ts';

/** A restart of the API server or an expired watch is over sooner than this. */
const STALE_INVENTORY_LIMIT_MS = 60_000;

const UNDECIDED = 'Some probes fail, and it is too early to say why.';

function tooFew(members: Member[], what: string): string | undefined {
  const reporting = members.filter((member) => member.reporting).length;
  return reporting * 2 > members.length
    ? undefined
    : `Reports come from ${reporting} of ${count(members.length, what)}.`;
}

function blindness(assessment: Assessment, { clusterDns, paths }: Record<Area, Coverage>): string | undefined {
  const { topology } = assessment;
  // Only pod agents see what applications see, so host agents cannot make up for them.
  const silence = tooFew([...topology.members.values()], 'agent') ?? tooFew(membersOn(topology, 'pod'), 'pod agent');
  if (silence) return silence;
  const blind = blindEssentials(assessment);
  if (blind.length > 0) return `No probe has shown the state of ${list(blind)}.`;
  if (clusterDns.checked * 2 <= clusterDns.planned) return 'Too few probes of cluster DNS have a result.';
  return paths.checked * 2 < paths.planned ? 'Too few probes of the paths between nodes have a result.' : undefined;
}

/** Whole sentences, the most basic first. With none, and no finding, the cluster is healthy. */
export function doubtsOf(assessment: Assessment, coverage: Record<Area, Coverage>): string[] {
  const { snapshot, topology, undecided } = assessment;
  const { inventory, settings, now } = snapshot;
  if (isStandalone(topology)) {
    const { checked, planned } = coverage.outside;
    if (checked * 2 <= planned) return ['Too few probes of the resolver have a result.'];
    return undecided ? [UNDECIDED] : [];
  }
  if (!inventory.loaded) return ['The Kubernetes API has not been read yet.'];
  if (settings.paused) return ['All probing is paused by the config.'];
  const staleMs = now - (inventory.staleSince ?? now);
  return [
    inventory.incomplete && 'whydns may not read all of Nodes, Services, EndpointSlices and its own pods.',
    staleMs > STALE_INVENTORY_LIMIT_MS &&
      `whydns has not been able to follow the Kubernetes API for ${duration(staleMs)}, so its picture of the cluster is out of date.`,
    blindness(assessment, coverage),
    undecided && UNDECIDED,
  ].filter((doubt) => typeof doubt === 'string');
}

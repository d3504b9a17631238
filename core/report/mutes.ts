import { annotatedMutes, type HostInfo, hostsByName } from '../cluster/host-info.ts';
import type { Mute } from '../cluster/settings.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { OpenFinding } from '../findings/tracker.ts';

export type Muted = Pick<Snapshot, 'settings' | 'inventory' | 'now'>;
export type Muting = Pick<Mute, 'reason' | 'until'>;
type Blame = Pick<OpenFinding, 'code' | 'severity' | 'tenant' | 'nodes' | 'names'>;

const each = (blamed: string[] = []): (string | undefined)[] => (blamed.length > 0 ? blamed : [undefined]);

/** Mutes add up, but every node and name that is blamed must be under one: a fault that spreads is news. */
export function muteOf(finding: Blame, { settings, inventory, now }: Muted): Muting | undefined {
  if (finding.severity === 'info') return undefined;
  const { tenant } = finding;
  const inForce = ({ until }: Muting): boolean => until === undefined || until > now;
  const configured = settings.mutes.filter((mute) => inForce(mute) && (mute.code ?? finding.code) === finding.code);
  if (configured.length === 0 && !tenant) return undefined;
  const hostOf = (name = ''): HostInfo | undefined => tenant && hostsByName(inventory.hosts).get(name);

  function muteOfName(name: string | undefined): Muting | undefined {
    const host = hostOf(name);
    const namespace = tenant?.namespace ?? host?.namespace;
    const fitting = configured.filter(
      (mute) => (mute.name ?? name) === name && (mute.namespace ?? namespace) === namespace,
    );
    const found = each(finding.nodes).map((node) => fitting.find((mute) => (mute.node ?? node) === node));
    if (!found.includes(undefined)) return found[0];
    // A name that is only in a Certificate has no object to annotate, so it goes with the hosts beside it.
    const isAnnotatable = host && (host.sources.length > 0 || host.namespace !== tenant?.namespace);
    return (isAnnotatable ? annotatedMutes(host) : tenant?.mute ? [tenant.mute] : []).find(inForce);
  }
  // Among many hosts, one that was deleted does not count.
  const remaining = finding.names?.filter(hostOf) ?? [];
  const mutes = each(remaining.length > 0 ? remaining : finding.names).map(muteOfName);
  return mutes.includes(undefined) ? undefined : mutes[0];
}

import type { HostInfo } from '../cluster/host-info.ts';
import type { Mute } from '../cluster/settings.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { OpenFinding } from '../findings/tracker.ts';

export type Muting = Pick<Mute, 'reason' | 'until'>;

const byName = new WeakMap<HostInfo[], Map<string, HostInfo>>();

/** Mutes add up, but every node and name that is blamed must be under one: a fault that spreads is news. */
function configured(finding: OpenFinding, mutes: Mute[]): Mute | undefined {
  const fitting = mutes.filter(
    ({ code, namespace }) =>
      (code ?? finding.code) === finding.code && (namespace === undefined || namespace === finding.tenant?.namespace),
  );
  const each = (blamed: string[] = []): (string | undefined)[] => (blamed.length > 0 ? blamed : [undefined]);
  const forName = (name: string | undefined): Mute[] => fitting.filter((mute) => (mute.name ?? name) === name);
  const covering = each(finding.names).map((name) => {
    const candidates = forName(name);
    const found = each(finding.nodes).map((node) => candidates.find((mute) => (mute.node ?? node) === node));
    return found.includes(undefined) ? undefined : found[0];
  });
  return covering.includes(undefined) ? undefined : covering[0];
}

/** A team can mute its own hosts' findings, and nothing else. */
function annotated({ tenant, names = [] }: OpenFinding, hosts: HostInfo[]): Muting[] {
  if (!tenant || names.length !== 1) return [];
  const index = byName.get(hosts) ?? new Map(hosts.map((host) => [host.name, host]));
  byName.set(hosts, index);
  const sources = index.get(names[0] ?? '')?.sources ?? [];
  return sources.flatMap(({ namespace, mute }) => (mute && namespace === tenant.namespace ? [mute] : []));
}

export function muteOf(finding: OpenFinding, { settings, inventory, now }: Snapshot): Muting | undefined {
  if (finding.severity === 'info') return undefined;
  const inForce = ({ until }: Muting): boolean => until === undefined || until > now;
  return configured(finding, settings.mutes.filter(inForce)) ?? annotated(finding, inventory.hosts).find(inForce);
}

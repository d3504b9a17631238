// The names and targets that an operator added.
import type { Settings } from '../cluster/settings.ts';
import { dnsProbe } from '../kinds/dns.ts';
import type { Probe } from '../probes/probe.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import type { Asker } from '../topology/topology.ts';
import type { Ring } from './ring.ts';

// Two, so that one node's trouble cannot hide a target.
const ASKERS = 2;

export function extraProbes({ names, targets, timeoutMs }: Settings, askers: Ring<Asker>): Probe[] {
  return [
    ...names.flatMap((name) =>
      askers
        .after(name.name, ASKERS)
        .map((asker) => dnsProbe(asker, nameserverOf(asker.resolver), { ...name, purpose: 'extra' })),
    ),
    ...targets.flatMap((target) =>
      askers.after(target.label, ASKERS).map(
        ({ node, resolver }): Probe => ({
          kind: 'target',
          id: `${node}/pod target ${target.label}`,
          node,
          network: 'pod',
          server: nameserverOf(resolver),
          target,
          stepTimeoutMs: timeoutMs,
        }),
      ),
    ),
  ];
}

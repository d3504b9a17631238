import type { Inventory } from '../cluster/inventory.ts';
import type { DnsServer } from '../probes/probe.ts';
import { unforwardedFlaw } from './corefile-flaws.ts';
import { syntaxOf } from './corefile-syntax.ts';
import type { Topology } from './topology.ts';

const REPLICAS_READ = 8;

/** Why no replica forwards this name. Undefined where one may, or where a Corefile cannot be read. */
export function whyUnforwarded(inventory: Inventory, { dns }: Topology, name: string): string | undefined {
  function reasonAt(replica: DnsServer): string | undefined {
    const syntax = syntaxOf(inventory, replica);
    return syntax && unforwardedFlaw(syntax, replica, name);
  }
  const reasons = dns.replicas.slice(0, REPLICAS_READ).map(reasonAt);
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

import type { Protocol } from '../../agent/dialer.ts';
import type { Inventory } from '../../aggregator/inventory/inventory.ts';
import { INVENTORY } from './inventory.ts';
import { hostOf, NODES, type Place, SEARCH_DOMAIN } from './layout.ts';

/** Traffic as it is once a Service address has given way to a backend's. */
export interface Flow {
  from: Place;
  to: Place;
  port: number;
  protocol: Protocol;
}

/** How a staged DNS server treats a name. With no addresses, it exists and has none. */
export type Treatment = { addresses: string[] } | 'nxdomain' | 'silence';

/** All that a fault can change. The network, the DNS servers and the API read it anew for each request. */
export interface Conditions {
  /** An agent runs while its pod is listed here. */
  inventory: Inventory;
  /** Whether the network loses that traffic, with no word to either end. */
  drops(flow: Flow): boolean;
  upstream(name: string): Treatment;
}

export const HEALTHY: Conditions = {
  inventory: INVENTORY,
  drops: () => false,
  upstream(name) {
    const node = NODES.find((each) => name === `${each}.${SEARCH_DOMAIN}`);
    return node ? { addresses: [hostOf(node).address] } : 'nxdomain';
  },
};

import type { Protocol } from '../../agent/basics/dialer.ts';
import type { Inventory } from '../../core/cluster/inventory.ts';
import { CHALLENGE_PREFIX } from '../../core/ingress/targets.ts';
import { DEFAULT_LEAF, type Leaf } from './certificates.ts';
import { INVENTORY } from './inventory.ts';
import { HEALTHY_HOST, hostOf, LOAD_BALANCER, NODES, type Place, SEARCH_DOMAIN } from './layout.ts';

/** Traffic as it is once a Service address has given way to a backend's. */
export interface Flow {
  from: Place;
  to: Place;
  port: number;
  protocol: Protocol;
}

/** How a staged DNS server treats a name. With no addresses, it exists and has none. */
export type Treatment = { addresses: string[] } | 'nxdomain' | 'silence';

export interface WebResponse {
  status: number;
  location?: string;
  body?: string;
}

/** All that a fault can change. The network, the servers and the API read it anew for each request. */
export interface Conditions {
  /** The text of config.yaml. */
  config?: string;
  /** An agent runs while its pod is listed here. */
  inventory: Inventory;
  /** Whether the network loses that traffic, with no word to either end. */
  drops(flow: Flow): boolean;
  /** What the upstream resolver knows itself. For `nxdomain` it goes on to the public zones. */
  upstream(name: string): Treatment;
  /** The A records of the registered domain, by name. */
  records: Record<string, string>;
  /** Names that the upstream denies from its cache, whatever their zone now says. */
  cachedDenials: string[];
  /** What the load balancer answers. */
  web(url: URL, inventory: Inventory): WebResponse;
  /** The certificate that it presents for a name. */
  served(name: string, inventory: Inventory): Leaf;
}

export const HEALTHY: Conditions = {
  inventory: INVENTORY,
  drops: () => false,
  upstream(name) {
    const node = NODES.find((each) => name === `${each}.${SEARCH_DOMAIN}`);
    return node ? { addresses: [hostOf(node).address] } : 'nxdomain';
  },
  records: { [HEALTHY_HOST]: LOAD_BALANCER.address },
  cachedDenials: [],
  web({ hostname, pathname }, { hosts }) {
    const host = hosts.find(({ name }) => name === hostname);
    if (host && pathname === '/') return { status: 200, body: 'Welcome' };
    const challenge = host?.acme?.challenge;
    const solved = challenge && pathname === CHALLENGE_PREFIX + challenge.token;
    return solved ? { status: 200, body: challenge.key } : { status: 404 };
  },
  served(name, { hosts }) {
    const { notBefore, notAfter } = hosts.find((host) => host.name === name)?.certificate ?? {};
    return notBefore && notAfter ? { name, notBefore, notAfter } : DEFAULT_LEAF;
  },
};

import { isUnder } from '../core/basics/names.ts';
import { type Conditions, type Flow, HEALTHY, type Treatment } from './cluster/conditions.ts';
import { INVENTORY, withoutPods } from './cluster/inventory.ts';
import { NODES, PORTS, SEARCH_DOMAIN, UPSTREAM } from './cluster/layout.ts';
import type { Expected } from './verdict.ts';

export interface Fault {
  /** What is done to the cluster, for a reader. whydns is told none of it. */
  story: string;
  change: Partial<Conditions>;
  /** Every finding above info that it must give. */
  expected: Expected[];
}

const betweenNodes = ({ from, to }: Flow): boolean => !!from.node && !!to.node && from.node !== to.node;
const overOverlay = (flow: Flow): boolean => betweenNodes(flow) && [flow.from.network, flow.to.network].includes('pod');
const touches = ({ from, to }: Flow, node: string): boolean => from.node === node || to.node === node;

/** The upstream treats the names that match in this way, and all others as before. */
function upstreamGives(treatment: Treatment, matches: (name: string) => boolean): Partial<Conditions> {
  return { upstream: (name) => (matches(name) ? treatment : HEALTHY.upstream(name)) };
}

const inSearchDomain = (name: string): boolean => isUnder(name, SEARCH_DOMAIN);
const hasNoRecord = (name: string): boolean => inSearchDomain(name) && HEALTHY.upstream(name) === 'nxdomain';
const namesNode3 = (name: string): boolean => name === `node3.${SEARCH_DOMAIN}`;

export const FAULTS = {
  'overlay-cut': {
    story: 'A firewall drops the overlay traffic of node2, which runs one of the two DNS replicas.',
    change: { drops: (flow) => overOverlay(flow) && touches(flow, 'node2') },
    expected: [{ code: 'overlay-broken', severity: 'critical', nodes: ['node2'] }],
  },
  'overlay-cut-everywhere': {
    story: 'A firewall drops the overlay traffic of every node.',
    change: { drops: overOverlay },
    expected: [{ code: 'overlay-broken', severity: 'critical', nodes: NODES }],
  },
  'node-path-blocked': {
    story: 'Nothing passes between node2 and the other nodes. It still reaches the API server, and stays Ready.',
    change: { drops: (flow) => betweenNodes(flow) && touches(flow, 'node2') },
    expected: [{ code: 'node-path-blocked', severity: 'critical', nodes: ['node2'] }],
  },
  'replica-down': {
    story: 'The DNS replica on node2 stops answering, and stays Ready.',
    change: { drops: ({ to, port }) => to.node === 'node2' && port === PORTS.dns },
    expected: [{ code: 'dns-replica-down', severity: 'critical', nodes: ['node2'] }],
  },
  'dns-scaled-to-zero': {
    story: 'Cluster DNS is scaled to zero replicas.',
    change: { inventory: withoutPods(INVENTORY, ({ namespace }) => namespace === 'kube-system') },
    expected: [{ code: 'dns-no-endpoints', severity: 'critical' }],
  },
  'upstream-silent': {
    story: `The upstream resolver, ${UPSTREAM.address}, stops answering.`,
    change: upstreamGives('silence', () => true),
    expected: [{ code: 'dns-upstream-timeout', severity: 'critical', names: [UPSTREAM.address] }],
  },
  'search-domain-stalls': {
    story: `The servers for the nodes' search domain, ${SEARCH_DOMAIN}, stop answering.`,
    change: upstreamGives('silence', inSearchDomain),
    expected: [{ code: 'search-domain-stalls', severity: 'critical', names: [SEARCH_DOMAIN] }],
  },
  'search-domain-wildcard': {
    story: `Someone adds a wildcard record to the nodes' search domain, ${SEARCH_DOMAIN}.`,
    change: upstreamGives({ addresses: ['203.0.113.80'] }, hasNoRecord),
    expected: [{ code: 'search-domain-wildcard', severity: 'critical', names: [SEARCH_DOMAIN] }],
  },
  'search-domain-nodata': {
    story: `Unknown names under ${SEARCH_DOMAIN} get an empty answer instead of NXDOMAIN.`,
    change: upstreamGives({ addresses: [] }, hasNoRecord),
    expected: [{ code: 'search-domain-nodata', severity: 'warning', names: [SEARCH_DOMAIN] }],
  },
  'node-name-missing': {
    story: 'The record of node3 is deleted, and the API server dials kubelets by name.',
    change: upstreamGives('nxdomain', namesNode3),
    expected: [{ code: 'node-name-unresolvable', severity: 'critical', nodes: ['node3'], names: ['node3'] }],
  },
  'node-name-wrong-address': {
    story: 'The record of node3 points to an address that nothing has, and the API server dials kubelets by name.',
    change: upstreamGives({ addresses: ['192.0.2.99'] }, namesNode3),
    expected: [{ code: 'node-name-wrong-address', severity: 'critical', nodes: ['node3'] }],
  },
  'agent-stopped': {
    story: 'The pod agent on node3 is deleted, as in a rollout, and says goodbye.',
    change: { inventory: withoutPods(INVENTORY, ({ name }) => name === 'whydns-agent-pod-node3') },
    expected: [],
  },
} satisfies Record<string, Fault>;

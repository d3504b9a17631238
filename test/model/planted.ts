// The faults that the property test plants, and which of them can be told apart when they come together.
import type { Expectation } from '../cluster/scenario.ts';
import { type Layout, SEARCH_DOMAIN } from './cluster.ts';
import { OUTSIDE_HOST } from './dns.ts';
import type { Fault } from './fault.ts';
import * as core from './faults.ts';
import { around } from './faults.ts';
import * as deep from './faults-in-depth.ts';

export interface Planted {
  fault: Fault;
  expect: Expectation;
  /** As the catalogue allows it. */
  openSeconds: number;
  layout?: Partial<Layout>;
  /** What it spoils, and what must be sound for it to show. A fault that spoils what another needs hides it. */
  spoils: string[];
  needs: string[];
  /** It keeps the other nodes' agents from reporting, by any route, so nothing else can show beside it. */
  blinds?: boolean;
}

export interface Site {
  node: string;
  hasReplica: boolean;
  hasAggregator: boolean;
  /** In a large cluster, what rotates takes longer. */
  rotationSeconds: number;
}

const PARTIAL_SECONDS = 90;
const at = (code: string, { node }: Site): Expectation => ({ code, nodes: [node] });
const ifReplica = ({ hasReplica }: Site, ...things: string[]): string[] => (hasReplica ? things : []);

function cut(code: string, fault: (node: string) => Fault, spoils: string[] = []): (site: Site) => Planted {
  return (site) => ({
    fault: fault(site.node),
    expect: at(code, site),
    openSeconds: 30,
    // In a small cluster the one sound pair is what tells a second node's fault from a fault of all.
    spoils: [
      `paths ${site.node}`,
      'peers',
      ...ifReplica(site, 'replicas', `replica ${site.node}`),
      ...spoils.map((each) => `${each} ${site.node}`),
    ],
    needs: [`paths ${site.node}`, 'peers'],
  });
}

/** On the way from a node to cluster DNS's Service address. */
function viaService(code: string, fault: (node: string) => Fault, spoilsAll = false): (site: Site) => Planted {
  return (site) => ({
    fault: fault(site.node),
    expect: at(code, site),
    openSeconds: PARTIAL_SECONDS,
    spoils: spoilsAll ? [`service ${site.node}`] : [],
    needs: [`paths ${site.node}`, `service ${site.node}`, 'replicas'],
  });
}

function wide(expect: Expectation, fault: Fault, spoils: string[], needs: string[], openSeconds = 30): () => Planted {
  return () => ({ fault, expect, openSeconds, spoils, needs });
}

/** Each gives nothing where the site does not suit it. */
export const PLANTS: ((site: Site) => Planted | undefined)[] = [
  cut('overlay-broken', (node) => core.overlayCut(around(node))),
  (site) => ({
    ...cut('node-path-blocked', (node) => core.underlayCut(around(node)), ['host'])(site),
    // Only the aggregator's node then reports, and every node is named.
    ...(site.hasAggregator && { blinds: true, expect: { code: 'node-path-blocked' } }),
  }),
  cut('pod-route-missing', deep.routesMissing),
  cut('forwarding-off', deep.forwardingOff),
  cut('conntrack-full', deep.conntrackFull, ['host']),
  (site) => ({
    ...cut('packet-loss', (node) => deep.packetLoss(0.1, around(node)))(site),
    openSeconds: PARTIAL_SECONDS,
  }),
  (site) => ({ ...cut('mtu-blackhole', (node) => deep.mtuLimit(1300, around(node)))(site), spoils: [] }),
  viaService('service-proxy-broken', (node) => deep.proxyDrops(0.5, node), true),
  viaService('bridge-netfilter-off', deep.bridgeNetfilterOff, true),
  viaService('host-to-service-broken', deep.checksumOffload),
  viaService('udp-flow-stale', deep.staleFlow),
  viaService('paired-query-loss', (node) => deep.insertRace(node, 1)),
  (site) => ({
    ...viaService('dns-tcp-blocked', (node) => deep.dnsTcpDropped(around(node)))(site),
    openSeconds: 30 + site.rotationSeconds,
  }),
  (site) => ({
    ...viaService('kubelet-dns-mismatch', (node) => deep.kubeletGives({ nameserver: '10.96.0.99' }, node), true)(site),
    openSeconds: 30,
  }),
  (site) =>
    site.hasReplica
      ? {
          fault: core.replicaDeaf(site.node),
          expect: at('dns-replica-down', site),
          openSeconds: 30,
          spoils: ['replicas', `replica ${site.node}`],
          needs: [`replica ${site.node}`],
        }
      : undefined,
  (site) =>
    site.hasReplica
      ? {
          fault: deep.replicaLosesApi(site.node),
          expect: at('dns-replica-stale', site),
          openSeconds: PARTIAL_SECONDS,
          spoils: [],
          needs: [`replica ${site.node}`],
        }
      : undefined,
  (site) =>
    site.hasReplica
      ? {
          fault: deep.slowReplica(site.node, 300),
          expect: at('dns-slow', site),
          openSeconds: PARTIAL_SECONDS,
          spoils: [],
          needs: [`replica ${site.node}`],
        }
      : undefined,
  (site) => ({
    fault: deep.hostResolverAnswers('silence', site.node),
    expect: at('host-resolver-broken', site),
    openSeconds: 30 + site.rotationSeconds,
    spoils: [`host ${site.node}`],
    needs: [`host ${site.node}`, 'upstream'],
  }),
  (site) => ({
    fault: core.nodeRecord('nxdomain', site.node),
    expect: at('node-name-unresolvable', site),
    openSeconds: 30 + site.rotationSeconds,
    spoils: [],
    needs: ['upstream', 'search domain', `host ${site.node}`],
  }),
  wide({ code: 'dns-upstream-timeout' }, core.upstreamAnswers('silence'), ['upstream'], []),
  wide(
    { code: 'search-domain-stalls', names: [SEARCH_DOMAIN] },
    core.zoneAnswers('silence'),
    ['search domain'],
    ['upstream', 'search domain'],
  ),
  wide(
    { code: 'search-domain-wildcard', names: [SEARCH_DOMAIN] },
    core.wildcard(['203.0.113.7']),
    [],
    ['upstream', 'search domain'],
  ),
  wide({ code: 'aaaa-mishandled' }, deep.replicasAnswerAaaa('nxdomain'), [], []),
  () => ({
    ...wide(
      { code: 'dns-upstream-inconsistent', names: [OUTSIDE_HOST] },
      deep.secondUpstreamDenies(OUTSIDE_HOST),
      [],
      ['upstream', 'host n1'],
      PARTIAL_SECONDS,
    )(),
    layout: { twoUpstreams: true },
  }),
];

export function areUnrelated(a: Planted, b: Planted, nodes: number): boolean {
  const hides = (one: Planted, other: Planted): boolean =>
    one.spoils.some((thing) => other.needs.includes(thing) && (thing !== 'peers' || nodes < 6));
  return a.expect.code !== b.expect.code && !hides(a, b) && !hides(b, a);
}

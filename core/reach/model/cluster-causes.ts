// Which of the cluster's findings can explain a symptom on this path. A finding alone never breaks a path that works.
import { familyOf, isUnder } from '../../basics/names.ts';
import type { Explanation } from '../../explain/explanation.ts';
import type { Finding } from '../../report/finding.ts';
import type { Measurement, ReachBackend } from './measurement.ts';

/** In each list, the codes that name a mechanism come before those that name its effect. */
const BETWEEN_NODES = [
  'pod-cidr-conflict',
  'forwarding-off',
  'pod-route-missing',
  'node-path-blocked',
  'pod-ports-filtered',
  'overlay-broken',
  'conntrack-full',
  'packet-loss',
];
const SERVICE_RULES = ['bridge-netfilter-off', 'service-proxy-broken', 'conntrack-full'];
const WAY_OUT = ['pod-egress-blocked', 'forwarding-off', 'conntrack-full'];
const NODE_RESOLVER = ['kubelet-dns-mismatch', 'node-dns-down', 'nodelocal-dns-broken', 'search-list-invalid'];
const CLUSTER_DNS = [
  'dns-service-missing',
  'dns-no-endpoints',
  'dns-config-broken',
  'dns-api-disconnected',
  'dns-replica-down',
  'dns-replica-stale',
  'aaaa-mishandled',
  'dns-slow',
];
const UPSTREAM = ['dns-upstream-timeout', 'dns-upstream-inconsistent', 'dns-upstream-loss', 'pod-egress-blocked'];
const OF_ONE_ZONE = [
  'dns-zone-forward-broken',
  'search-domain-stalls',
  'search-domain-nodata',
  'search-domain-wildcard',
];

function among({ clusterFindings }: Measurement, codes: string[]): Finding[] {
  return codes.flatMap((code) => clusterFindings.filter((finding) => finding.code === code));
}

/** A finding that names no node holds on all of them. */
function isAt({ nodes }: Finding, ...places: (string | undefined)[]): boolean {
  return nodes.length === 0 || nodes.some((node) => places.includes(node));
}

function isInFamily({ families }: Finding, address: string): boolean {
  return families?.includes(familyOf(address)) ?? true;
}

export function causeAt(measurement: Measurement, codes: string[], backend?: ReachBackend): Finding | undefined {
  return among(measurement, codes).find(
    (finding) =>
      isAt(finding, measurement.caller.node, backend?.node) && (!backend || isInFamily(finding, backend.address)),
  );
}

export function causeOnTheWay(measurement: Measurement, backend: ReachBackend): Finding | undefined {
  return causeAt(measurement, backend.node ? BETWEEN_NODES : WAY_OUT, backend);
}

export function causeInRules(measurement: Measurement): Finding | undefined {
  return causeAt(measurement, [
    ...SERVICE_RULES,
    ...(measurement.caller.hostNetwork ? ['host-to-service-broken'] : []),
  ]);
}

/** The queries that got no answer, or an error, at least once. */
export function troubledQueries({ queries }: Explanation): Explanation['queries'] {
  const fine = ['addresses', 'cname-only', 'nodata', 'nxdomain'];
  return queries.filter(
    ({ sentBy, attempts, notMeasured }) =>
      sentBy.length > 0 && (notMeasured || attempts.some(({ outcome }) => !fine.includes(outcome))),
  );
}

export function causeOfLookup(measurement: Measurement, lookup: Explanation): Finding | undefined {
  const { node } = measurement.caller;
  const troubled = troubledQueries(lookup);
  const servers = lookup.nameserver?.backends ?? [];
  const usesClusterDns = lookup.nameserver?.kind !== 'other';
  const lost = troubled.length > 0;
  const asks = (zone: string): boolean => lookup.queries.some(({ name }) => isUnder(name, zone));
  const leavesCluster = troubled.some(({ name }) => !name.includes('.svc.'));
  const crosses = (finding: Finding): boolean =>
    servers.some((server) => server.node !== node && isAt(finding, node, server.node));
  return [
    ...among(measurement, NODE_RESOLVER).filter((finding) => isAt(finding, node)),
    ...(lost ? among(measurement, BETWEEN_NODES).filter(crosses) : []),
    ...(lost && usesClusterDns ? [causeInRules(measurement)] : []),
    ...(lost && !usesClusterDns ? [causeAt(measurement, ['host-resolver-broken', ...WAY_OUT])] : []),
    ...among(measurement, OF_ONE_ZONE).filter(({ names }) => names.some(asks)),
    ...(leavesCluster ? among(measurement, UPSTREAM) : []),
    // A replica that is down or slow loses queries, and never says that a name does not exist.
    ...among(measurement, usesClusterDns ? CLUSTER_DNS : []).filter(
      ({ code }) => lost || (code !== 'dns-replica-down' && code !== 'dns-slow'),
    ),
    ...(lost ? [causeAt(measurement, ['paired-query-loss'])] : []),
  ].find((finding) => finding !== undefined);
}

import { isUnder } from '../basics/names.ts';
import type { Finding } from '../report/report.ts';
import { parseTarget } from '../resolvers/names.ts';
import type { ResolverConfig } from '../resolvers/resolv-conf.ts';
import type { ClusterDns } from '../topology/cluster-dns.ts';
import type { ExplainedLookup } from './explanation.ts';

export interface Subject {
  name: string;
  node: string;
  config: ResolverConfig;
  lookups: ExplainedLookup[];
  dns: ClusterDns;
  /** The nameservers that ordinary pods on that node have. */
  clusterServers: string[];
}

/** The findings on the name, its search domains or the node, and on the servers that the walk depends on. */
export function relatedFindings(findings: Finding[], subject: Subject): Finding[] {
  const { name, node, config, lookups, dns, clusterServers } = subject;
  const { bare, absolute } = parseTarget(name);
  const steps = lookups.flatMap((lookup) => lookup.steps);
  const named = new Set([...(absolute ? [] : config.search), ...steps.flatMap((step) => [step.name, step.server])]);
  const viaCluster = steps.filter(({ server }) => clusterServers.includes(server));

  function onTheWay({ code, nodes }: Finding): boolean {
    if (code === 'dns-upstream-timeout') return viaCluster.some((step) => !isUnder(step.name, dns.domain ?? ''));
    if (code === 'overlay-broken' || code === 'node-path-blocked')
      return viaCluster.length > 0 && dns.replicas.some((replica) => nodes.includes(replica.node ?? ''));
    return viaCluster.length > 0 && (code === 'dns-no-endpoints' || code === 'dns-replica-down');
  }

  // A search domain covers the names under it. A host does not: shop.example.com says nothing of api.shop.example.com.
  const covers = ({ scope }: Finding, blamed: string): boolean =>
    named.has(blamed) || (scope === 'cluster' ? isUnder(bare, blamed) : bare === blamed);

  return findings.filter(
    (finding) =>
      finding.nodes.includes(node) || finding.names.some((blamed) => covers(finding, blamed)) || onTheWay(finding),
  );
}

import { distinct } from '../basics/collections.ts';
import { isIpAddress } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import type { DnsProbe } from '../kinds/index.ts';
import type { Failure, Reading, Scene, Verdict } from '../readings/index.ts';
import { allHold, bad, good, isBad, isGood, judge, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, describeNodes, judgeNodes } from '../reasoning/index.ts';
import { clusterDnsItself, failingNameservers, isNodeCache, viaNameserver } from '../reasoning/nameservers.ts';
import { domainOf } from '../topology/cluster-dns.ts';
import { isAmongServices } from '../topology/known-services.ts';
import { memberAt, membersOn } from '../topology/topology.ts';

const FIX = "in the kubelet's configuration, restart the kubelet, and replace the node's pods: they keep the old file";

function domainAt({ topology, inventory }: Scene, node: string): string | undefined {
  const resolver = memberAt(topology, node, 'pod')?.resolver;
  return resolver && domainOf(resolver, inventory.namespace);
}

/** No replica knows the domain that the pods have, so there is no working name to contrast with. */
function unservedEverywhere(scene: Scene): Verdict[] {
  const { domain = '', servedDomains, question } = scene.topology.dns;
  const denied = read.dnsFailures(scene, 'cluster').filter(({ answer }) => answer);
  if (denied.length === 0 || servedDomains.includes(domain)) return [];
  const direct = read.everWorked(scene, 'cluster', ({ server }) => server.role === 'replica');
  const isDenial = servedDomains.length > 0 || denied.every(({ fault }) => fault === 'nxdomain');
  if (!isDenial || isGood(direct) || direct.state === 'untestable') return [];
  const claims = read.failuresOf(scene, 'dns').filter(({ probe, answer }) => probe.name.endsWith(domain) && answer);
  return judge(denied.some(isBad) ? 'yes' : 'maybe', claims, () => {
    const nodes = [...scene.topology.nodes.keys()].filter((node) => domainAt(scene, node) === domain).sort();
    const served = list(servedDomains);
    return {
      severity: 'critical',
      nodes,
      summary: `Pods on ${describeNodes(scene, nodes)} search the cluster domain ${domain}, which cluster DNS does not serve, so Service names do not resolve.`,
      evidence: [`${question?.name}: ${read.lineOf(denied)}`, ...(served ? [`the Corefile serves ${served}`] : [])],
      fix: `Add ${domain} to the kubernetes line of the Corefile, which mends this with no restart. Only if ${served || 'another domain'} is the one intended, set clusterDomain to it ${FIX}.`,
    };
  });
}

const lineOf = (failure: Failure<DnsProbe>): string =>
  `${failure.probe.name} from ${failure.probe.node} via ${failure.probe.server.address}: ${failure.line()}`;

/** The same pod's lookup with the right nameserver, or under the right domain. */
function withRightSetting(scene: Scene, failure: Failure<DnsProbe>): Reading {
  if (failure.probe.purpose === 'cluster') return clusterDnsItself(scene, failure);
  return read.control(scene, clusterNameOnSamePath(scene, failure.probe), failure);
}

export const kubeletDnsMismatch: Cause = {
  code: 'kubelet-dns-mismatch',
  after: ['service-proxy-broken', 'nodelocal-dns-broken'],
  diagnose(scene) {
    const everywhere = unservedEverywhere(scene);
    if (everywhere.length > 0) return everywhere;
    const { domain, serviceServer, cacheAddress } = scene.topology.dns;
    const wrongServers = failingNameservers(scene).filter(({ probe }) => !isNodeCache(scene, probe));
    const misdirected = new Set(wrongServers.map(({ probe }) => probe.node));
    const wrongDomains = read.dnsFailures(scene, 'own-domain');
    const settingOf = ({ probe }: Failure<DnsProbe>): string | undefined =>
      probe.purpose === 'cluster' ? probe.server.address : domainAt(scene, probe.node);
    return judgeNodes(scene, {
      suspects: [...wrongServers, ...wrongDomains.filter(({ probe }) => !misdirected.has(probe.node))],
      test: (failure) => ({ holds: allHold(bad(failure), good(withRightSetting(scene, failure))) }),
      claims: (nodes) => [
        ...viaNameserver(scene, new Set([...nodes].filter((node) => misdirected.has(node)))),
        ...wrongDomains.filter(({ probe }) => nodes.has(probe.node)),
      ],
      tell({ where, failures }) {
        const given = distinct(failures.map(settingOf));
        const right = cacheAddress ?? serviceServer?.address;
        const settings = given.map((each) =>
          isIpAddress(each) ? `clusterDNS to ${right}` : `clusterDomain to ${domain}`,
        );
        const [only = ''] = given;
        const isUnused = !membersOn(scene.topology, 'pod').some(({ resolver }) => resolver?.nameservers[0] === right);
        const cheaper =
          given.length === 1 && isUnused && isAmongServices(scene.inventory, only)
            ? `If cluster DNS's Service used to be at ${only}, create it anew with that clusterIP, and no pod needs a restart. Otherwise set`
            : 'Set';
        return {
          severity: 'critical',
          summary: `Pods on ${where} are given ${list(given.map((each) => `${isIpAddress(each) ? 'the nameserver' : 'the cluster domain'} ${each}`))}, which cluster DNS does not serve, so Service names do not resolve there.`,
          evidence: [...failures.map(lineOf), `the same pods resolve names under ${domain} at cluster DNS (${right})`],
          fix: `${cheaper} ${list(settings)} ${FIX}.`,
        };
      },
    });
  },
};

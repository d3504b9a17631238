import { distinct } from '../../basics/collections.ts';
import { isIpAddress } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { domainOf } from '../../topology/cluster-dns.ts';
import { memberAt } from '../../topology/topology.ts';
import { judgeNodes, onceConfirmed } from '../by-node.ts';
import { type Cause, pending, present, type Verdict } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { clusterDnsAnswers, failingNameservers, viaNameserver } from '../nameservers.ts';
import { type Check, dnsFailures, type Failure, lookupFailures, plannedDns, type View } from '../view.ts';
import { faults, tallyOf } from '../words.ts';

const FIX = "in the kubelet's configuration, restart the kubelet, and replace the node's pods: they keep the old file";

function domainAt({ topology, inventory }: View, node: string): string | undefined {
  const resolver = memberAt(topology, node, 'pod')?.resolver;
  return resolver && domainOf(resolver, inventory.namespace);
}

/** No replica knows the domain that the pods have, so there is no working name to contrast with. */
function unservedEverywhere(view: View): Verdict | undefined {
  const { domain = '', servedDomains } = view.topology.dns;
  const denied = dnsFailures(view, 'cluster').filter(({ last }) => last.answer !== undefined);
  if (denied.length === 0 || servedDomains.includes(domain)) return undefined;
  const direct = plannedDns(view, 'cluster').filter(({ probe }) => probe.server.role === 'replica');
  const isDenial = servedDomains.length > 0 || denied.every(({ last }) => last.fault === 'nxdomain');
  if (!isDenial || direct.length === 0 || direct.some(({ lastOkAt }) => lastOkAt !== undefined)) return undefined;
  const claims = lookupFailures(view).filter(
    ({ probe, last }) => probe.kind === 'dns' && probe.name.endsWith(domain) && last.answer,
  );
  if (!denied.some(({ confirmed }) => confirmed)) return pending(claims);
  const nodes = [...view.topology.nodes.keys()].filter((node) => domainAt(view, node) === domain).sort();
  const served = servedDomains.length > 0 ? list(servedDomains) : 'the domain in the Corefile';
  return present(claims, {
    severity: 'critical',
    nodes,
    summary: `Pods on ${describeNodes(view, nodes)} search the cluster domain ${domain}, which cluster DNS does not serve, so Service names do not resolve.`,
    evidence: distinct([
      `${view.topology.dns.question?.name}: ${tallyOf(denied)} (${faults(denied)})`,
      servedDomains.length > 0 ? `the Corefile serves ${served}` : undefined,
    ]),
    fix: `Set clusterDomain to ${served} ${FIX}. Or serve ${domain} in the Corefile.`,
  });
}

function test(view: View, failure: Failure<DnsProbe>): Check {
  const { probe } = failure;
  const { question } = view.topology.dns;
  if (probe.purpose === 'cluster') return clusterDnsAnswers(view, failure);
  return onceConfirmed(failure, view.check(question && dnsProbe(probe, probe.server, question), failure));
}

export const kubeletDnsMismatch: Cause = {
  code: 'kubelet-dns-mismatch',
  holdRounds: 1,
  diagnose(view) {
    const everywhere = unservedEverywhere(view);
    if (everywhere) return [everywhere];
    const { domain, serviceServer, cacheAddress } = view.topology.dns;
    const wrongServers = failingNameservers(view);
    const wrongDomains = dnsFailures(view, 'own-domain');
    return judgeNodes({
      suspects: [
        ...wrongServers,
        ...wrongDomains.filter(({ probe }) => !wrongServers.some((each) => each.probe.node === probe.node)),
      ],
      test: (failure) => ({ check: test(view, failure) }),
      claims: (nodes) => [
        ...viaNameserver(view, new Set(wrongServers.map(({ probe }) => probe.node).filter((node) => nodes.has(node)))),
        ...wrongDomains.filter(({ probe }) => nodes.has(probe.node)),
      ],
      statement(nodes, proofs) {
        const failures = proofs.map(({ failure }) => failure);
        const given = distinct(
          failures.map(({ probe }) =>
            probe.purpose === 'cluster' ? probe.server.address : domainAt(view, probe.node),
          ),
        );
        const right = cacheAddress ?? serviceServer?.address;
        const settings = distinct(
          given.map((each) => (isIpAddress(each) ? `clusterDNS to ${right}` : `clusterDomain to ${domain}`)),
        );
        return {
          severity: 'critical',
          summary: `Pods on ${describeNodes(view, nodes)} are given ${list(given.map((each) => `${isIpAddress(each) ? 'the nameserver' : 'the cluster domain'} ${each}`))}, which cluster DNS does not serve, so Service names do not resolve there.`,
          evidence: [
            ...failures.map(
              (each) =>
                `${each.probe.name} from ${each.probe.node} via ${each.probe.server.address}: ${tallyOf([each])} (${faults([each])})`,
            ),
            `the same pods resolve names under ${domain} at cluster DNS (${right})`,
          ],
          fix: `Set ${list(settings)} ${FIX}.`,
        };
      },
    });
  },
};

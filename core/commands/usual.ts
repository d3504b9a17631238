// The commands that follow from a finding's code and from what it blames. A cause adds those that only it can know.
import { THIS_MACHINE } from '../cluster/origin.ts';
import * as build from './builders.ts';

const POD_NETWORK = [build.pluginLog, build.sweepNode];
const PROXY = [build.proxyLog, build.sweepNode];
const NODE = [build.describeNode, build.sweepNode];
const DNS_PODS = [build.dnsPods, build.dnsLog];
const DNS_CONFIG = [build.corefile, build.dnsLog];

const BY_CODE: Record<string, build.Builder[]> = {
  'aaaa-mishandled': DNS_CONFIG,
  'agent-missing': [build.ownPods],
  'apiserver-unreachable': PROXY,
  'bridge-netfilter-off': POD_NETWORK,
  'config-invalid': [build.ownConfig],
  'conntrack-full': [build.nodePods, build.sweepNode],
  'dns-api-disconnected': DNS_PODS,
  'dns-config-broken': DNS_CONFIG,
  'dns-forwards-nothing': [build.corefile],
  'dns-fragile': [build.dnsPods, build.corefile],
  'dns-no-endpoints': [build.dnsService, ...DNS_PODS],
  'dns-overloaded': [build.corefile],
  'dns-replica-down': DNS_PODS,
  'dns-replica-stale': DNS_PODS,
  'dns-service-missing': [build.dnsService, build.ownPods],
  'dns-slow': DNS_PODS,
  'dns-tcp-blocked': [build.dnsService, build.dnsPolicies],
  'dns-upstream-inconsistent': DNS_CONFIG,
  'dns-upstream-loss': DNS_CONFIG,
  'dns-upstream-tcp-blocked': DNS_CONFIG,
  'dns-upstream-timeout': [...DNS_CONFIG, build.dnsPolicies],
  'dns-zone-forward-broken': DNS_CONFIG,
  'forwarding-off': POD_NETWORK,
  'hairpin-broken': POD_NETWORK,
  'host-port-closed': NODE,
  'host-resolver-broken': NODE,
  'host-to-service-broken': PROXY,
  'kubelet-dns-mismatch': [build.dnsService, build.sweepNode],
  'kubelet-unreachable': NODE,
  'mtu-blackhole': POD_NETWORK,
  'name-check-failed': [build.corefile],
  'node-dns-down': [build.nodePods, build.sweepNode],
  'node-name-unresolvable': NODE,
  'node-name-wrong-address': NODE,
  'node-path-blocked': [build.listNodes, build.sweepNode],
  'nodelocal-dns-broken': [build.nodePods, build.sweepNode],
  'overlay-broken': [...POD_NETWORK, build.restartPlugin],
  'packet-loss': POD_NETWORK,
  'paired-query-loss': [build.sweepNode],
  'pod-cidr-conflict': [build.describeNode, build.pluginLog],
  'pod-egress-blocked': POD_NETWORK,
  'pod-network-setup-failing': [build.nodePods, build.pluginLog],
  'pod-ports-filtered': POD_NETWORK,
  'pod-route-missing': [...POD_NETWORK, build.restartPlugin],
  'pod-source-rewritten': POD_NETWORK,
  'probe-blocked': [build.ownPods, build.sweepNode],
  'search-domain-nodata': [build.corefile, build.sweepNode],
  'search-domain-stalls': [build.corefile, build.sweepNode],
  'search-domain-wildcard': [build.corefile, build.sweepNode],
  'search-list-invalid': [build.sweepNode],
  'service-proxy-broken': [...PROXY, build.restartProxy],
  'split-horizon': [build.corefile],
  'udp-flow-stale': PROXY,
  'unexplained-failure': [build.nodePods, build.sweepNode],
};

export function commandsFor(code: string, context: build.Context): string[] {
  // `whydns check` has no cluster for kubectl to ask.
  if (context.inventory.aggregatorNode === THIS_MACHINE.node) return [];
  const builders = [build.describeObjects, ...(BY_CODE[code] ?? []), build.advisedRenewal];
  return [...builders.flatMap((builder) => builder(context)), ...(context.statement.commands ?? [])];
}

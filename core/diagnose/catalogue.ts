import { LINKS } from '../ingress/links/inspect.ts';
import type { Cause } from './cause.ts';
import { aaaaMishandled } from './causes/aaaa-mishandled.ts';
import { agentMissing } from './causes/agent-missing.ts';
import { bridgeNetfilterOff } from './causes/bridge-netfilter-off.ts';
import { configInvalid } from './causes/config-invalid.ts';
import { conntrackFull } from './causes/conntrack-full.ts';
import { dnsNoEndpoints } from './causes/dns-no-endpoints.ts';
import { dnsReplicaDown } from './causes/dns-replica-down.ts';
import { dnsReplicaStale } from './causes/dns-replica-stale.ts';
import { dnsSlow } from './causes/dns-slow.ts';
import { dnsTcpBlocked } from './causes/dns-tcp-blocked.ts';
import { dnsUpstreamInconsistent } from './causes/dns-upstream-inconsistent.ts';
import { dnsUpstreamTimeout } from './causes/dns-upstream-timeout.ts';
import { forwardingOff } from './causes/forwarding-off.ts';
import { hostLookupFails } from './causes/host-lookup-fails.ts';
import { hostPortClosed } from './causes/host-port-closed.ts';
import { hostResolverBroken } from './causes/host-resolver-broken.ts';
import { hostToServiceBroken } from './causes/host-to-service-broken.ts';
import { kubeletDnsMismatch } from './causes/kubelet-dns-mismatch.ts';
import { mtuBlackhole } from './causes/mtu-blackhole.ts';
import { nameCheckFailed } from './causes/name-check-failed.ts';
import { ndotsOverhead } from './causes/ndots-overhead.ts';
import { nodeNameUnresolvable } from './causes/node-name-unresolvable.ts';
import { nodeNameWrongAddress } from './causes/node-name-wrong-address.ts';
import { nodePathBlocked } from './causes/node-path-blocked.ts';
import { nodelocalDnsBroken } from './causes/nodelocal-dns-broken.ts';
import { overlayBroken } from './causes/overlay-broken.ts';
import { packetLoss } from './causes/packet-loss.ts';
import { pairedQueryLoss } from './causes/paired-query-loss.ts';
import { podCidrConflict } from './causes/pod-cidr-conflict.ts';
import { podRouteMissing } from './causes/pod-route-missing.ts';
import { probeBlocked } from './causes/probe-blocked.ts';
import { searchDomainNodata } from './causes/search-domain-nodata.ts';
import { searchDomainStalls } from './causes/search-domain-stalls.ts';
import { searchDomainWildcard } from './causes/search-domain-wildcard.ts';
import { searchListInvalid } from './causes/search-list-invalid.ts';
import { serviceProxyBroken } from './causes/service-proxy-broken.ts';
import { targetUnreachable } from './causes/target-unreachable.ts';
import { udpFlowStale } from './causes/udp-flow-stale.ts';
import { unexplainedFailure } from './causes/unexplained-failure.ts';
import { perFamily } from './families.ts';
import { hostCause } from './host-cause.ts';

/** The order in which causes claim failures: lower layers first, and the specific before the general. */
export const CAUSES: readonly Cause[] = [
  podCidrConflict,
  conntrackFull,
  perFamily(forwardingOff),
  perFamily(packetLoss),
  perFamily(nodePathBlocked),
  perFamily(podRouteMissing),
  perFamily(probeBlocked),
  perFamily(overlayBroken),
  perFamily(mtuBlackhole),
  hostPortClosed,
  dnsNoEndpoints,
  perFamily(dnsReplicaDown),
  perFamily(bridgeNetfilterOff),
  perFamily(serviceProxyBroken),
  hostToServiceBroken,
  perFamily(dnsTcpBlocked),
  nodelocalDnsBroken,
  kubeletDnsMismatch,
  udpFlowStale,
  perFamily(dnsReplicaStale),
  dnsUpstreamTimeout,
  hostResolverBroken,
  perFamily(aaaaMishandled),
  pairedQueryLoss,
  dnsUpstreamInconsistent,
  dnsSlow,
  searchListInvalid,
  searchDomainStalls,
  searchDomainWildcard,
  searchDomainNodata,
  ndotsOverhead,
  nodeNameWrongAddress,
  nodeNameUnresolvable,
  ...LINKS.map(hostCause),
  hostLookupFails,
  nameCheckFailed,
  targetUnreachable,
  configInvalid,
  agentMissing,
  unexplainedFailure,
];

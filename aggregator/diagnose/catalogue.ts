import { LINKS } from '../hosts/inspect.ts';
import type { Cause } from './cause.ts';
import { agentMissing } from './causes/agent-missing.ts';
import { configInvalid } from './causes/config-invalid.ts';
import { dnsNoEndpoints } from './causes/dns-no-endpoints.ts';
import { dnsReplicaDown } from './causes/dns-replica-down.ts';
import { dnsUpstreamTimeout } from './causes/dns-upstream-timeout.ts';
import { hostLookupFails } from './causes/host-lookup-fails.ts';
import { hostPortClosed } from './causes/host-port-closed.ts';
import { nameCheckFailed } from './causes/name-check-failed.ts';
import { ndotsOverhead } from './causes/ndots-overhead.ts';
import { nodeNameUnresolvable } from './causes/node-name-unresolvable.ts';
import { nodeNameWrongAddress } from './causes/node-name-wrong-address.ts';
import { nodePathBlocked } from './causes/node-path-blocked.ts';
import { overlayBroken } from './causes/overlay-broken.ts';
import { probeBlocked } from './causes/probe-blocked.ts';
import { searchDomainNodata } from './causes/search-domain-nodata.ts';
import { searchDomainStalls } from './causes/search-domain-stalls.ts';
import { searchDomainWildcard } from './causes/search-domain-wildcard.ts';
import { searchListInvalid } from './causes/search-list-invalid.ts';
import { targetUnreachable } from './causes/target-unreachable.ts';
import { unexplainedFailure } from './causes/unexplained-failure.ts';
import { hostCause } from './host-cause.ts';

/** The order in which causes claim failures: lower layers first, and the specific before the general. */
export const CAUSES: readonly Cause[] = [
  nodePathBlocked,
  probeBlocked,
  overlayBroken,
  hostPortClosed,
  dnsNoEndpoints,
  dnsReplicaDown,
  dnsUpstreamTimeout,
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

// The steps that an agent is asked to take for one ingress host.
import { create } from '@bufbuild/protobuf';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import { distinct } from '../basics/collections.ts';
import { isJudgedByObjects } from '../cluster/host-info.ts';
import { isFromHere } from '../cluster/origin.ts';
import { MAX_PAGES, pagesToTest } from '../ingress/rules.ts';
import { caaNamesOf, challengePathOf, repeatsOf, startZonesOf } from '../ingress/targets.ts';
import type { HostProbe } from '../probes/probe.ts';

const MAX_OWN_ADDRESSES = 16;

const POLICIES = {
  always: pb.CachePolicy.ALWAYS,
  once: pb.CachePolicy.ALWAYS,
  'unless-denied': pb.CachePolicy.UNLESS_DENIED,
  'if-known': pb.CachePolicy.IF_KNOWN,
} as const;

export function encodeHostProbe(probe: HostProbe): pb.HostProbe {
  const { host, stepTimeoutMs } = probe;
  // With no start zones and this policy, the agent sends nothing.
  if (isJudgedByObjects(host)) {
    return create(pb.HostProbeSchema, {
      name: host.name.replace(/^\*\./, ''),
      stepTimeoutMs,
      cachePolicy: pb.CachePolicy.IF_KNOWN,
    });
  }
  return create(pb.HostProbeSchema, {
    name: host.name,
    stepTimeoutMs,
    searchNames: probe.searchNames,
    startZones: probe.skipsAuthority ? [] : startZonesOf(host.name),
    cachePolicy: POLICIES[probe.cachePolicy],
    otherResolvers: probe.others.map(({ address, port }) => ({ address, port })),
    caaNames: caaNamesOf(host),
    ownAddresses: distinct(host.sources.flatMap(({ addresses, targets }) => [...addresses, ...targets])).slice(
      0,
      MAX_OWN_ADDRESSES,
    ),
    path: probe.fetches ? challengePathOf(host) : '',
    visitsHttps: probe.fetches && !isFromHere(probe),
    expectedBody: host.acme?.challenge?.key ?? '',
    allowedRanges: probe.allowedRanges,
    ...repeatsOf(host),
    pages: pagesToTest(host).slice(0, MAX_PAGES),
  });
}

// The steps that an agent is asked to take for one ingress host.

import { create } from '@bufbuild/protobuf';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import { distinct } from '../basics/collections.ts';
import { isJudgedByObjects } from '../cluster/host-info.ts';
import { isFromHere } from '../cluster/origin.ts';
import { soughtRecord, zonesAbove } from '../ingress/dns01/record.ts';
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

function encodeDns01(probe: HostProbe): pb.Dns01Probe | undefined {
  const record = soughtRecord(probe);
  if (record === undefined) return undefined;
  return create(pb.Dns01ProbeSchema, { record, key: probe.host.acme?.dns01?.key, ...zonesAbove(record) });
}

export function encodeHostProbe(probe: HostProbe): pb.HostProbe {
  const { host, stepTimeoutMs } = probe;
  // With no start zones and this policy, the agent looks up no address.
  if (isJudgedByObjects(host)) {
    return create(pb.HostProbeSchema, {
      name: host.name.replace(/^\*\./, ''),
      stepTimeoutMs,
      cachePolicy: pb.CachePolicy.IF_KNOWN,
      dns01: encodeDns01(probe),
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
    dns01: encodeDns01(probe),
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

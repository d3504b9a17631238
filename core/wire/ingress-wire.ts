import { create } from '@bufbuild/protobuf';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import { distinct } from '../basics/collections.ts';
import { isIpAddress } from '../basics/names.ts';
import { caaNamesOf, challengePathOf, startZonesOf } from '../ingress/targets.ts';
import type { Fetch, FetchEnd, Hop, HostLookup, HostObservation } from '../probes/observation.ts';
import type { HostProbe } from '../probes/probe.ts';
import { clip, ENDINGS, truncate } from './wire-basics.ts';

const MAX_ITEMS = 16;
const MAX_URL_CHARACTERS = 2100;

const POLICIES = {
  always: pb.CachePolicy.ALWAYS,
  once: pb.CachePolicy.ALWAYS,
  'unless-denied': pb.CachePolicy.UNLESS_DENIED,
  'if-known': pb.CachePolicy.IF_KNOWN,
} as const;

const ENDS: Partial<Record<pb.FetchEnd, FetchEnd>> = {
  [pb.FetchEnd.RESPONSE]: 'response',
  [pb.FetchEnd.NO_RESPONSE]: 'no-response',
  [pb.FetchEnd.LOOP]: 'loop',
  [pb.FetchEnd.TOO_MANY]: 'too-many',
  [pb.FetchEnd.INVALID_LOCATION]: 'invalid-location',
  [pb.FetchEnd.OTHER_PORT]: 'other-port',
  [pb.FetchEnd.NO_SUCH_HOST]: 'no-such-host',
  [pb.FetchEnd.LOOKUP_FAILED]: 'lookup-failed',
  [pb.FetchEnd.FORBIDDEN_ADDRESS]: 'forbidden-address',
  [pb.FetchEnd.PRIVATE_ADDRESS]: 'private-address',
};

const BODIES: Partial<Record<pb.Body, Hop['body']>> = {
  [pb.Body.EXACT]: 'exact',
  [pb.Body.TRAILING_WHITESPACE]: 'trailing-whitespace',
};

export function encodeHostProbe(probe: HostProbe): pb.HostProbe {
  const { host, stepTimeoutMs } = probe;
  // A wildcard is judged by its name alone, so there is nothing to fetch.
  if (host.name.startsWith('*.')) {
    return create(pb.HostProbeSchema, {
      name: host.name.slice(2),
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
      MAX_ITEMS,
    ),
    path: probe.fetches ? challengePathOf(host) : '',
    expectedBody: host.acme?.challenge?.key ?? '',
    allowedRanges: probe.allowedRanges,
  });
}

const some = <T>(items: T[]): T[] => items.slice(0, MAX_ITEMS);
const addressesOf = (items: string[]): string[] => some(items).filter(isIpAddress);

function decodeLookup(lookup: pb.Lookup): HostLookup {
  return {
    server: clip(lookup.server),
    name: clip(lookup.name),
    ending: ENDINGS[lookup.reason],
    detail: clip(lookup.detail),
    rcode: lookup.rcode,
    addresses: addressesOf(lookup.addresses),
    alias: clip(lookup.alias),
    ttl: lookup.ttl,
    soaZone: clip(lookup.soaZone),
    soaServer: clip(lookup.soaServer),
  };
}

function decodeFetch(fetch: pb.Fetch): Fetch {
  return {
    address: clip(fetch.address),
    end: ENDS[fetch.end],
    port443: ENDINGS[fetch.port443],
    worksWithProxyLine: fetch.worksWithProxyLine,
    hops: some(fetch.hops).map((hop) => ({
      url: truncate(hop.url, MAX_URL_CHARACTERS),
      address: clip(hop.address),
      ending: ENDINGS[hop.reason],
      detail: clip(hop.detail),
      connected: hop.connected,
      status: hop.status,
      location: truncate(hop.location, MAX_URL_CHARACTERS),
      body: BODIES[hop.body] ?? 'other',
      bodyBytes: hop.bodyBytes,
      loginForm: hop.loginForm,
    })),
  };
}

export function decodeHostResult(result: pb.HostResult): HostObservation {
  return {
    pod: result.pod && decodeLookup(result.pod),
    authority: result.authority && decodeLookup(result.authority),
    others: some(result.others).map(decodeLookup),
    caa: some(result.caa).map(({ name, fromAuthority, reason, rcode, records }) => ({
      name: clip(name),
      fromAuthority,
      ending: ENDINGS[reason],
      rcode,
      records: records.slice(0, 4 * MAX_ITEMS).map(clip),
    })),
    ownAddresses: addressesOf(result.ownAddresses),
    fetches: some(result.fetches).map(decodeFetch),
  };
}

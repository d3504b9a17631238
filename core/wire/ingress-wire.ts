import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import { isIpAddress } from '../basics/names.ts';
import type { Fetch, FetchEnd, Hop, HostLookup, HostObservation, HttpsVisit, Page } from '../probes/observation.ts';
import { decodeDns01 } from './dns01-wire.ts';
import { decodeHttp, decodeTls } from './reach-wire.ts';
import { clip, ENDINGS, truncate } from './wire-basics.ts';

const MAX_ITEMS = 16;
const MAX_URL_CHARACTERS = 2100;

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

function decodeHop(hop: pb.Hop): Hop {
  return {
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
  };
}

function decodeFetch(fetch: pb.Fetch): Fetch {
  return {
    address: clip(fetch.address),
    end: ENDS[fetch.end],
    port443: ENDINGS[fetch.port443],
    worksWithProxyLine: fetch.worksWithProxyLine,
    hops: some(fetch.hops).map(decodeHop),
  };
}

function decodeWithRepeats(fetch: pb.Fetch): Fetch {
  const decoded = decodeFetch(fetch);
  if (fetch.asSelfCheck) decoded.asSelfCheck = decodeFetch(fetch.asSelfCheck);
  if (fetch.asCa) decoded.asCa = decodeFetch(fetch.asCa);
  return decoded;
}

function decodePage({ hops, unknownHost }: pb.Page): Page {
  return { hops: some(hops).map(decodeHop), unknownHost: unknownHost && decodeHop(unknownHost) };
}

function decodeVisit({ address, reason, tls, http }: pb.HttpsVisit): HttpsVisit {
  return {
    address: clip(address),
    ending: ENDINGS[reason],
    tls: tls && decodeTls(tls),
    http: http && decodeHttp(http),
  };
}

export function decodeHostResult(result: pb.HostResult, at?: number): HostObservation {
  return {
    at,
    pod: result.pod && decodeLookup(result.pod),
    authority: result.authority && decodeLookup(result.authority),
    dns01: result.dns01 && decodeDns01(result.dns01),
    others: some(result.others).map(decodeLookup),
    caa: some(result.caa).map(({ name, fromAuthority, reason, rcode, records }) => ({
      name: clip(name),
      fromAuthority,
      ending: ENDINGS[reason],
      rcode,
      records: records.slice(0, 4 * MAX_ITEMS).map(clip),
    })),
    ownAddresses: addressesOf(result.ownAddresses),
    fetches: some(result.fetches).map(decodeWithRepeats),
    pages: result.pages.length > 0 ? some(result.pages).map(decodePage) : undefined,
    https: result.https.length > 0 ? some(result.https).map(decodeVisit) : undefined,
  };
}

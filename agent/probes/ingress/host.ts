import { isIP } from 'node:net';
import { create } from '@bufbuild/protobuf';
import {
  type Fetch,
  type HostProbe,
  type HostResult,
  HostResultSchema,
  type Lookup,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Prober } from '../outcome.ts';
import { fetchAsEach } from './as-validators.ts';
import { askAuthority, withSoa } from './authority.ts';
import { lookUpCaa } from './caa.ts';
import { mayAskCache } from './cache-policy.ts';
import { checkSpec } from './check-spec.ts';
import type { HostContext } from './context.ts';
import { replayDns01 } from './dns01-replay.ts';
import { fetchAll } from './fetch-all.ts';
import { canonical } from './guard.ts';
import { visitHttps } from './https.ts';
import { isDenial, lookUp, lookUpAsPod } from './lookup.ts';
import { plainName } from './names.ts';
import { fetchPages } from './pages.ts';
import type { FetchPlan } from './redirects.ts';
import { runSteps } from './run-steps.ts';

const MAX_OWN_ADDRESSES = 64;

async function resolveOwn(context: HostContext, entries: string[], mayAsk: Promise<boolean>): Promise<string[]> {
  const resolve = async (entry: string): Promise<string[]> => {
    if (isIP(entry)) return [entry];
    if (plainName(entry) === context.host && !(await mayAsk)) return [];
    return (await lookUp(context, plainName(entry))).addresses;
  };
  const addresses = (await Promise.all(entries.map(resolve))).flat().map(canonical);
  return [...new Set(addresses)].slice(0, MAX_OWN_ADDRESSES);
}

async function fetchEverywhere(context: HostContext, spec: HostProbe, sources: Promise<string[]>[]): Promise<Fetch[]> {
  if (!spec.path) return [];
  // Bounded by the number of hops.
  const lookups = new Map<string, Promise<Lookup>>();
  const plan: FetchPlan = {
    url: new URL(`http://${context.host}${spec.path}`),
    expectedBody: spec.expectedBody,
    allowedRanges: spec.allowedRanges,
    knownAddresses: Promise.all(sources).then((lists) => lists.flat()),
    resolve(name) {
      const lookup = lookups.get(name) ?? lookUp(context, name);
      lookups.set(name, lookup);
      return lookup;
    },
  };
  return fetchAll(sources, (address) => fetchAsEach(context, spec, plan, address));
}

/** Each step waits only for what it needs. */
async function follow(context: HostContext, spec: HostProbe): Promise<HostResult> {
  const startZones = spec.startZones.map(plainName);
  const authority = startZones.length > 0 ? askAuthority(context, startZones) : Promise.resolve(undefined);
  const mayAsk = mayAskCache(context, spec.cachePolicy, authority);
  const pod = mayAsk.then((may) => (may ? lookUpAsPod(context, spec.searchNames.map(plainName)) : undefined));
  const others = Promise.all(
    spec.otherResolvers.map(async (cache) => ((await mayAsk) ? lookUp(context, context.host, cache) : [])),
  ).then((lookups) => lookups.flat());
  const own = resolveOwn(context, spec.ownAddresses, mayAsk);
  const caa = authority.then((found) => {
    const sources = { startZones, authority: found, mayAskCache: mayAsk };
    return Promise.all(spec.caaNames.map((name) => lookUpCaa(context, plainName(name), sources)));
  });
  const authorityLookup = Promise.all([authority, pod, others]).then(([found, podLookup, otherLookups]) => {
    const denied = [podLookup, ...otherLookups].some((lookup) => lookup && isDenial(lookup));
    return found?.lookup.addresses.length && denied ? withSoa(context, found) : found?.lookup;
  });
  const addressesOf = (...lookups: (Lookup | undefined)[]): string[] =>
    lookups.flatMap((lookup) => lookup?.addresses ?? []).map(canonical);
  const sources = [
    pod.then(addressesOf),
    authority.then((found) => addressesOf(found?.lookup)),
    own,
    others.then((lookups) => addressesOf(...lookups)),
  ];
  const fetches = fetchEverywhere(context, spec, sources);
  const https = spec.path && spec.visitsHttps ? fetchAll(sources, (address) => visitHttps(context, address)) : [];
  const dns01 = spec.dns01 && replayDns01(context, spec.dns01);
  const pages = fetches.then((found) => fetchPages(context, spec, found));
  await Promise.all([dns01, pages, authorityLookup, caa, own, fetches, https]);
  return create(HostResultSchema, {
    pod: await pod,
    authority: await authorityLookup,
    others: await others,
    caa: await caa,
    dns01: await dns01,
    ownAddresses: await own,
    fetches: await fetches,
    pages: await pages,
    https: await https,
  });
}

export const probeHost: Prober<HostProbe> = async (spec, probeContext) =>
  checkSpec(spec) ??
  runSteps({ ...spec, usesHttp: spec.path !== '' }, probeContext, (context) => follow(context, spec));

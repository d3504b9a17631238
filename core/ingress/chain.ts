// One host's chain from object to address to record to challenge, as one probe saw it.
import { distinct } from '../basics/collections.ts';
import { addressType } from '../basics/names.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import { RCODE } from '../probes/answer.ts';
import type { Fetch, HostLookup, HostObservation } from '../probes/observation.ts';
import type { HostProbe } from '../probes/probe.ts';
import { type PublicCa, publicCaOf } from './public-ca.ts';
import { isRefusal, refusalByAgent, selfCheckStatus } from './refusals.ts';
import { usesHttp01 } from './targets.ts';
import { keepsPath, PRIVATE_CA, PUBLIC_CA, SELF_CHECK, type Validation, validate } from './validation.ts';

export interface Attempt {
  fetch: Fetch;
  selfCheck: Validation;
  ca: Validation;
  /** What may be claimed. Without a live Challenge, `passes` means only that nothing shows otherwise. */
  verdict: Validation;
}

export interface Chain {
  probe: HostProbe;
  host: HostInfo;
  seen: HostObservation;
  /** When it was seen, which is the links' only clock. The host's objects may have changed since. */
  at: number;
  publicCa?: PublicCa;
  /** A presented Challenge, whose key the path must give now. */
  live: boolean;
  /** A public CA will validate over HTTP-01, so the view from outside counts too. */
  seenFromOutside: boolean;
  /** The authority's answer or, where it gave none, a public resolver's. */
  outside?: HostLookup;
  /** At the addresses that pods, or else a public CA, are sent to. */
  attempts: Attempt[];
  attemptAt(address: string): Attempt | undefined;
}

export function isDefinite(lookup: HostLookup | undefined): lookup is HostLookup {
  return lookup?.ending === 'answered' && (lookup.rcode === RCODE.noError || lookup.rcode === RCODE.nxdomain);
}

export function denies(lookup: HostLookup | undefined): boolean {
  return isDefinite(lookup) && lookup.addresses.length === 0;
}

export function fails({ verdict }: Attempt): boolean {
  return verdict.result !== 'passes' && verdict.result !== 'unknown';
}

export function passes(attempt: Attempt | undefined): boolean {
  return attempt?.verdict.result === 'passes';
}

/** An invented token rightly gets a 404, a login or a redirect. It shows only what holds for every token. */
function withoutChallenge(host: HostInfo, fetch: Fetch, validation: Validation): Validation {
  const { acme } = host;
  const needsPort80 = usesHttp01(host);
  switch (validation.result) {
    case 'proxy-protocol':
      return validation;
    case 'unreachable':
      return needsPort80 || !(fetch.port443 === 'answered' || fetch.hops[0]?.connected)
        ? validation
        : { result: 'passes' };
    case 'loop':
      return keepsPath(fetch) && acme?.method !== 'DNS-01' ? validation : { result: 'passes' };
    case 'unknown':
      return fetch.hops[0]?.ending === 'answered' ? { result: 'passes' } : validation;
    default:
      return { result: 'passes' };
  }
}

/** Many dual-stack pods have an IPv6 address and no route out. Every client then falls back to IPv4. */
function usableFamilies({ families }: HostProbe, { fetches }: HostObservation): HostProbe['families'] {
  const noRoute = fetches.every(
    ({ address, hops }) => addressType(address) === 'A' || hops[0]?.ending === 'unreachable',
  );
  return noRoute && families.includes('A') ? ['A'] : families;
}

/** Each of the two is judged by the request that was made with its user agent, where there is one. */
function attemptOf(host: HostInfo, fetch: Fetch, live: boolean): Attempt {
  const asSelfCheck = fetch.asSelfCheck ?? fetch;
  const selfCheck = validate(asSelfCheck, SELF_CHECK);
  const ca = validate(fetch.asCa ?? asSelfCheck, publicCaOf(host) ? PUBLIC_CA : PRIVATE_CA);
  const worse =
    selfCheck.result === 'passes' || (selfCheck.result === 'unknown' && ca.result !== 'passes') ? ca : selfCheck;
  const attempt = (verdict: Validation): Attempt => ({ fetch, selfCheck, ca, verdict });
  const why = refusalByAgent(fetch);
  if (why) return attempt({ result: 'blocked', why });
  if (!live) return attempt(withoutChallenge(host, asSelfCheck, worse));
  const reported = selfCheckStatus(host);
  if (reported && !isRefusal(reported) && isRefusal(asSelfCheck.hops.at(-1)?.status))
    return attempt({
      result: 'unknown',
      why: `is refused only for whydns's pod, since cert-manager reports ${reported}`,
    });
  return attempt(worse);
}

export function buildChain(probe: HostProbe, seen: HostObservation): Chain {
  const { host } = probe;
  const publicCa = publicCaOf(host);
  const live = host.acme?.challenge?.presented === true;
  const seenFromOutside = publicCa !== undefined && host.acme?.method === 'HTTP-01';
  const publicAnswers = seen.others.filter((_, index) => probe.others[index]?.role === 'public');
  const outside = [seen.authority, ...publicAnswers].find(isDefinite);

  // A pod without IPv6 learns nothing from failing to reach an IPv6 address.
  const families = usableFamilies(probe, seen);
  const reachable = seen.fetches.filter(
    ({ address, hops }) => hops[0]?.connected || families.includes(addressType(address)),
  );
  const all = new Map(reachable.map((fetch) => [fetch.address, attemptOf(host, fetch, live)]));
  // That pods cannot connect to the public address is the usual reason for a private view, and no fault.
  const outsideToo = (seenFromOutside ? (outside?.addresses ?? []) : []).filter((address) => {
    const result = all.get(address)?.verdict.result;
    return result !== 'unreachable' && result !== 'proxy-protocol';
  });
  const attempts = distinct([...(seen.pod?.addresses ?? []), ...outsideToo].map((address) => all.get(address)));
  return {
    probe,
    host,
    seen,
    at: seen.at ?? host.changedAt,
    publicCa,
    live,
    seenFromOutside,
    outside,
    attempts,
    attemptAt: (address) => all.get(address),
  };
}

/** The first attempt that failed in one of these ways, with the reason. */
export function failedWith(chain: Chain, ...results: Validation['result'][]): (Attempt & { why: string }) | undefined {
  for (const attempt of chain.attempts) {
    const { verdict } = attempt;
    if (verdict.result !== 'passes' && results.includes(verdict.result)) return { ...attempt, why: verdict.why };
  }
  return undefined;
}

export function ownAddressThatPasses(chain: Chain): string | undefined {
  return chain.seen.ownAddresses.find((address) => passes(chain.attemptAt(address)));
}

export function solverIsDown({ host }: Chain): boolean {
  return host.acme?.challenge?.solver?.readyEndpoints === 0;
}

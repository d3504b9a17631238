import { acmeNameNotIssuable } from '../diagnose/causes/acme-name-not-issuable.ts';
import { acmePathBlocked } from '../diagnose/causes/acme-path-blocked.ts';
import { acmeRedirectBroken } from '../diagnose/causes/acme-redirect-broken.ts';
import { acmeSolverUnrouted } from '../diagnose/causes/acme-solver-unrouted.ts';
import { domainNotRegistered } from '../diagnose/causes/domain-not-registered.ts';
import { hostRecordMissing } from '../diagnose/causes/host-record-missing.ts';
import { hostRecordNegativeCached } from '../diagnose/causes/host-record-negative-cached.ts';
import { hostRecordWrongTarget } from '../diagnose/causes/host-record-wrong-target.ts';
import { ingressNoAddress } from '../diagnose/causes/ingress-no-address.ts';
import { ingressUnreachable } from '../diagnose/causes/ingress-unreachable.ts';
import { proxyProtocolMismatch } from '../diagnose/causes/proxy-protocol-mismatch.ts';
import { splitHorizon } from '../diagnose/causes/split-horizon.ts';
import type { HostProbe } from '../plan/probe.ts';
import { buildChain, type Chain, fails } from './chain.ts';
import type { Break, Link } from './link.ts';
import type { HostObservation } from './observation.ts';
import { ranOutOfTime } from './validation.ts';

/** From the name to the solver. */
export const LINKS: readonly Link[] = [
  acmeNameNotIssuable,
  ingressNoAddress,
  domainNotRegistered,
  hostRecordMissing,
  hostRecordNegativeCached,
  hostRecordWrongTarget,
  splitHorizon,
  ingressUnreachable,
  proxyProtocolMismatch,
  acmeRedirectBroken,
  acmePathBlocked,
  acmeSolverUnrouted,
];

const JUDGED_BY_RESPONSE = [acmeRedirectBroken, acmePathBlocked, acmeSolverUnrouted].map(({ code }) => code);

export interface Inspection {
  chain: Chain;
  /** The first broken link or, where none is, the first with something to remark. */
  broken?: Break & { code: string };
}

// Each observation is looked at on every tick, and thousands are kept.
const inspections = new WeakMap<HostObservation, Inspection>();

export function inspect(probe: HostProbe, seen: HostObservation): Inspection {
  const known = inspections.get(seen);
  if (known?.chain.host === probe.host) return known;
  const chain = buildChain(probe, seen);
  let broken: Inspection['broken'];
  for (const link of LINKS) {
    const found = link.inspect(chain);
    if (found && (!broken || !found.info)) broken = { ...found, code: link.code };
    if (broken && !broken.info) break;
  }
  inspections.set(seen, { chain, broken });
  return { chain, broken };
}

/** Whether the later run gave up waiting for the very response that was wrong before. That is no sign of a repair. */
export function missesBreak(probe: HostProbe, before: HostObservation, after: HostObservation): boolean {
  const { chain, broken } = inspect(probe, before);
  if (!JUDGED_BY_RESPONSE.includes(broken?.code ?? '')) return false;
  const wrong = chain.attempts.filter(fails).map(({ fetch }) => fetch.address);
  return after.fetches.some(
    ({ address, end, hops }) => wrong.includes(address) && (end === 'lookup-failed' || hops.some(ranOutOfTime)),
  );
}

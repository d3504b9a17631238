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
import { buildChain, type Chain } from './chain.ts';
import type { Break, Link } from './link.ts';
import type { HostObservation } from './observation.ts';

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

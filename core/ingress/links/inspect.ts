import { isJudgedByObjects } from '../../cluster/host-info.ts';
import type { HostObservation } from '../../probes/observation.ts';
import type { HostProbe } from '../../probes/probe.ts';
import { buildChain, type Chain, fails } from '../chain.ts';
import { denialOf } from '../denial.ts';
import type { Break, Link } from '../link.ts';
import { leadsToLoopback } from '../loopback.ts';
import { ranOutOfTime } from '../validation.ts';
import { acmeDns01CheckBlocked } from './acme-dns01-check-blocked.ts';
import { acmeDns01CnameMismatch } from './acme-dns01-cname-mismatch.ts';
import { acmeDns01RecordMissing } from './acme-dns01-record-missing.ts';
import { acmeNameNotIssuable } from './acme-name-not-issuable.ts';
import { acmePathBlocked } from './acme-path-blocked.ts';
import { acmeRedirectBroken } from './acme-redirect-broken.ts';
import { acmeSolverUnrouted } from './acme-solver-unrouted.ts';
import { certificateExpiring } from './certificate-expiring.ts';
import { certificateIssuerBroken } from './certificate-issuer-broken.ts';
import { certificateNotIssued } from './certificate-not-issued.ts';
import { certificateServedWrong } from './certificate-served-wrong.ts';
import { domainNotRegistered } from './domain-not-registered.ts';
import { hostRecordMissing } from './host-record-missing.ts';
import { hostRecordNegativeCached } from './host-record-negative-cached.ts';
import { hostRecordWrongTarget } from './host-record-wrong-target.ts';
import { ingressBackendDown } from './ingress-backend-down.ts';
import { ingressNoAddress } from './ingress-no-address.ts';
import { ingressNotAdmitted } from './ingress-not-admitted.ts';
import { ingressUnreachable } from './ingress-unreachable.ts';
import { proxyProtocolMismatch } from './proxy-protocol-mismatch.ts';
import { splitHorizon } from './split-horizon.ts';

/** From the name to the solver. */
export const LINKS: readonly Link[] = [
  ingressNotAdmitted,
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
  certificateIssuerBroken,
  acmeDns01CnameMismatch,
  acmeDns01RecordMissing,
  acmeDns01CheckBlocked,
  certificateNotIssued,
  certificateServedWrong,
  certificateExpiring,
  ingressBackendDown,
];

const JUDGED_BY_RESPONSE = [acmeRedirectBroken, acmePathBlocked, acmeSolverUnrouted].map(({ code }) => code);

export interface Inspection {
  chain: Chain;
  /** The first broken link or, where none is, the first with something to remark. */
  broken?: Break & { code: string };
}

// Each observation is looked at on every tick, and thousands are kept.
const inspections = new WeakMap<HostObservation, Inspection>();

/** With DNS-01, a certificate needs no address record, so the lack of one must not hide these. */
const BEFORE_ADDRESS = [certificateIssuerBroken, acmeDns01CnameMismatch, acmeDns01RecordMissing, acmeDns01CheckBlocked];
const DNS01_LINKS_WITHOUT_ADDRESS = LINKS.flatMap((link) =>
  link === hostRecordMissing ? [...BEFORE_ADDRESS, link] : link,
);

function linksFor(chain: Chain): readonly Link[] {
  if (isJudgedByObjects(chain.host) || leadsToLoopback(chain)) return LINKS.filter((link) => link.needsNoLookup);
  if (chain.host.acme?.method === 'DNS-01' && denialOf(chain)) return DNS01_LINKS_WITHOUT_ADDRESS;
  // With no Ingress, a name gets its record and its route only from a solver, which a broken issuer never starts.
  return chain.host.sources.length === 0 ? [certificateIssuerBroken, ...LINKS] : LINKS;
}

export function inspect(probe: HostProbe, seen: HostObservation): Inspection {
  const known = inspections.get(seen);
  if (known?.chain.host === probe.host) return known;
  const chain = buildChain(probe, seen);
  let broken: Inspection['broken'];
  for (const link of linksFor(chain)) {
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
  if (broken?.code === ingressBackendDown.code)
    return after.pages?.some(({ hops }) => hops.some(ranOutOfTime)) ?? false;
  if (broken?.code === certificateServedWrong.code)
    return after.https?.some(({ tls }) => tls?.ending === 'timeout') ?? false;
  if (!JUDGED_BY_RESPONSE.includes(broken?.code ?? '')) return false;
  const wrong = chain.attempts.filter(fails).map(({ fetch }) => fetch.address);
  return after.fetches.some(
    ({ address, end, hops }) => wrong.includes(address) && (end === 'lookup-failed' || hops.some(ranOutOfTime)),
  );
}

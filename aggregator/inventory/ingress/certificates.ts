// Which Certificate is a host's, and what has become of its issuer and its latest issuance.
import { groupBy } from '../../../core/basics/collections.ts';
import type { CertificateInfo, IssuanceStep, IssuerInfo, UnmetWish } from '../../../core/cluster/certificate-info.ts';
import type { HostInfo } from '../../../core/cluster/host-info.ts';
import { type AcmeObjects, byName } from './acme.ts';
import type { NamedIssuer } from './annotations.ts';
import type { Attempt, CertificateRecord, RequestRecord } from './cert-manager.ts';
import type { EventFinder } from './events.ts';
import { keyOf, oldestFirst, wildcardOver } from './objects.ts';
import type { Serving } from './source-record.ts';

const MAX_CHALLENGES = 8;
const MAX_NAMESAKES = 3;

export interface CertificateObjects extends Omit<AcmeObjects, 'solvers'> {
  requests: RequestRecord[];
  /** The kinds that were listed whole. Only of these can an object be called missing. */
  listedKinds: string[];
}

export type CertificateIndex = (name: string, servings: Serving[]) => Pick<HostInfo, 'certificate' | 'unmetWish'>;

export function indexCertificates(objects: CertificateObjects, eventsOf: EventFinder): CertificateIndex {
  const named = byName(objects.certificates);
  const bySecret = groupBy(objects.certificates, (it) => `${it.ref.namespace}/${it.secretName}`);
  const issuers = new Map(objects.issuers.map((it) => [it.key, it]));
  const issuersByName = groupBy(objects.issuers, (it) => it.ref.name);
  const requests = groupBy(oldestFirst(objects.requests), (it) => it.owner);
  const orders = groupBy(oldestFirst(objects.orders), (it) => it.owner);
  const challenges = groupBy(oldestFirst(objects.challenges), (it) => it.owner);

  function issuerInfo({ kind, name, group }: NamedIssuer, namespace: string): IssuerInfo {
    if (group) return { kind, name, group, state: 'unknown' };
    const issuer = issuers.get(keyOf({ kind, name, namespace: kind === 'ClusterIssuer' ? '' : namespace }));
    if (!issuer) {
      const isKind = kind === 'Issuer' || kind === 'ClusterIssuer';
      if (isKind && !objects.listedKinds.includes(kind)) return { kind, name, state: 'unknown' };
      const namesakes = (issuersByName.get(name) ?? []).map((it) => it.ref);
      namesakes.sort((a, b) => Number(a.kind === kind) - Number(b.kind === kind));
      return { kind, name, state: 'missing', namesakes: namesakes.slice(0, MAX_NAMESAKES) };
    }
    const { ready, type, createdAt } = issuer;
    const state = ready === undefined ? 'unknown' : ready.holds ? 'ready' : 'not-ready';
    const why = state === 'not-ready' ? ready?.text : undefined;
    return { kind, name, state, type, why, changedAt: Math.max(createdAt, ready?.since ?? 0) };
  }

  function stepOf(attempt: Attempt & { host?: string }): IssuanceStep {
    const { ref, createdAt, outcome, host } = attempt;
    return { ...ref, createdAt, outcome, host, reason: attempt.reason ?? eventsOf(attempt)[0]?.text };
  }

  function stepsOf({ ref, status }: CertificateRecord): IssuanceStep[] {
    const request = requests.get(ref.uid)?.at(-1);
    // cert-manager keeps the requests of earlier issuances.
    if (!request || request.outcome === 'valid' || (status.ready?.holds && !status.issuing)) return [];
    const order = orders.get(request.ref.uid)?.at(-1);
    const unfinished = ((order && challenges.get(order.ref.uid)) ?? []).filter((it) => it.outcome !== 'valid');
    unfinished.sort((a, b) => Number(a.outcome === 'open') - Number(b.outcome === 'open'));
    return [request, ...(order ? [order] : []), ...unfinished.slice(0, MAX_CHALLENGES)].map(stepOf);
  }

  const covers = ({ names }: CertificateRecord, name: string): boolean =>
    names.includes(name) || names.includes(wildcardOver(name));

  function certificateInfo(record: CertificateRecord, name: string): CertificateInfo {
    const { ref, secretName, createdAt, status } = record;
    return {
      ...{ ...ref, secretName, createdAt, ...status },
      coversHost: covers(record, name),
      warning: eventsOf(record).find(({ at }) => at >= (status.issuedAt ?? 0))?.text,
      issuer: issuerInfo(record.issuer, ref.namespace),
      steps: stepsOf(record),
    };
  }

  /** The one whose Secret is served. Else one that asks for the name, or a wildcard that may be copied or a default. */
  function pick(name: string, servings: Serving[]): CertificateRecord | undefined {
    const secrets = servings.flatMap(({ host }) => host.tlsSecret ?? []);
    const used = servings.flatMap(({ source, host }) =>
      host.tlsSecret ? (bySecret.get(`${host.tlsNamespace ?? source.ref.namespace}/${host.tlsSecret}`) ?? []) : [],
    );
    const usesDefault = secrets.length === 0 && servings.some(({ host }) => host.tls === 'terminated');
    const wildcards = (named.get(wildcardOver(name)) ?? []).filter(
      (it) => usesDefault || secrets.includes(it.secretName),
    );
    const rank = (it: CertificateRecord): number =>
      16 * Number(used.includes(it) && covers(it, name)) +
      8 * Number(used.includes(it)) +
      4 * Number(secrets.includes(it.secretName)) +
      2 * Number(servings.some(({ source }) => source.ref.namespace === it.ref.namespace)) +
      Number(!it.ready);
    return [...used, ...(named.get(name) ?? []), ...wildcards].sort((a, b) => rank(b) - rank(a))[0];
  }

  function wishOf(servings: Serving[]): UnmetWish | undefined {
    const { source, host } = servings.find((it) => it.host.asks) ?? {};
    if (!source || !host?.asks || !objects.listedKinds.includes('Certificate')) return undefined;
    const { issuer } = host.asks;
    return {
      source: source.ref,
      issuer: issuer && issuerInfo(issuer, host.tlsNamespace ?? source.ref.namespace),
      lacksTlsEntry: host.asks.lacksTlsEntry || undefined,
    };
  }

  return (name, servings) => {
    const record = pick(name, servings);
    return record ? { certificate: certificateInfo(record, name) } : { unmetWish: wishOf(servings) };
  };
}

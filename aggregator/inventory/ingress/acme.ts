// How each name gets its certificate, from the nearest thing that tells: a Challenge, a Certificate, an annotation.

import { addTo, greatest, groupBy } from '../../../core/basics/collections.ts';
import type { Dns01Challenge } from '../../../core/cluster/dns01-info.ts';
import type { AcmeInfo, ChallengeInfo } from '../../../core/cluster/host-info.ts';
import { recordNameOf } from '../../../core/ingress/dns01/record.ts';
import type { IssuerChoice } from './annotations.ts';
import {
  type Attempt,
  type CertificateRecord,
  type ChallengeRecord,
  isLiveHttp,
  type OrderRecord,
} from './cert-manager.ts';
import { leadingChallenge } from './dns01.ts';
import type { EventFinder } from './events.ts';
import { type IssuerRecord, pickMethod } from './issuers.ts';
import { type ObjectRecord, oldestFirst, wildcardOver } from './objects.ts';
import { type SolverService, solverFinder } from './solvers.ts';
import type { Serving } from './source-record.ts';

export interface AcmeObjects {
  certificates: CertificateRecord[];
  orders: OrderRecord[];
  challenges: ChallengeRecord[];
  issuers: IssuerRecord[];
  solvers: SolverService[];
}

export interface AcmeIndex {
  /** How a name would be issued. Undefined where the issuer is known not to be ACME. */
  plan(name: string, choice: IssuerChoice | undefined): Pick<AcmeInfo, 'server' | 'method'> | undefined;
  /** Oldest first, without those that ended before the name last got a certificate. */
  challengesOf(name: string): ChallengeRecord[];
  /** `namespace` is that of the Challenge that `acme` is from, if any. */
  describe(name: string, servings: Serving[]): { acme?: AcmeInfo; namespace?: string };
}

export function indexAcme(objects: AcmeObjects, eventsOf: EventFinder): AcmeIndex {
  const issuers = new Map(objects.issuers.map((it) => [it.key, it]));
  const certificates = byName(objects.certificates);
  const orders = byName(objects.orders);
  const challenges = groupBy(oldestFirst(objects.challenges), (it) => it.host);
  const solverOf = solverFinder(objects.solvers, objects.challenges);
  const reasonOf = (attempt: Attempt): string | undefined => attempt.reason ?? eventsOf(attempt)[0]?.text;

  const plan: AcmeIndex['plan'] = (name, choice) => {
    if (!choice) return undefined;
    const issuer = issuers.get(choice.issuer ?? '');
    if (!issuer) return {};
    return issuer.acme && { server: issuer.acme.server, method: pickMethod(issuer.acme.solvers, name, choice.labels) };
  };

  /** cert-manager keeps failed attempts long after a later one has worked. */
  function current<T extends Attempt>(name: string, attempts: Map<string, T[]>): T[] {
    const all = attempts.get(name);
    if (!all) return [];
    const issuedAt = greatest([
      ...(certificates.get(name) ?? []).filter((it) => plan(name, it.choice)).map((it) => it.issuedAt),
      ...(orders.get(name) ?? []).filter((it) => it.outcome === 'valid').map((it) => it.createdAt),
    ]);
    return all.filter((it) => it.outcome === 'open' || it.createdAt >= issuedAt);
  }

  function caError(name: string): string | undefined {
    // The sort is stable, so of an Order and its Challenge, made in the same second, the Challenge speaks.
    const failed = [...current(name, orders), ...current(name, challenges)].filter((it) => it.outcome === 'failed');
    return failed
      .sort((a, b) => a.createdAt - b.createdAt)
      .map(reasonOf)
      .findLast(Boolean);
  }

  /** Of several, the one beside the Challenge, then the one that a source uses, then one beside a source. */
  function pickCertificate(name: string, servings: Serving[], namespace?: string): CertificateRecord | undefined {
    const rank = ({ ref, secretName }: CertificateRecord): number =>
      4 * Number(ref.namespace === namespace) +
      2 * Number(servings.some((it) => it.host.tlsSecret === secretName)) +
      Number(servings.some((it) => it.source.ref.namespace === ref.namespace));
    let best: CertificateRecord | undefined;
    for (const each of certificates.get(name) ?? []) {
      if (plan(name, each.choice) && (!best || rank(each) > rank(best))) best = each;
    }
    return best;
  }

  function challengeInfo(challenge: ChallengeRecord): ChallengeInfo {
    const { ref, token, key, presented } = challenge;
    return { ...ref, token, key, presented, reason: reasonOf(challenge), solver: solverOf(challenge) };
  }

  function dns01Of(name: string): Dns01Challenge | undefined {
    const ofName = (each: string): ChallengeRecord[] => current(each, challenges).filter((it) => it.dns01);
    const own = ofName(name);
    const twin = name.startsWith('*.') ? name.slice(2) : `*.${name}`;
    const waits = own.some((it) => it.outcome === 'open' && !it.presented);
    const leader = leadingChallenge(waits ? [...ofName(twin), ...own] : own);
    if (!leader?.dns01) return undefined;
    const { ref, key, presented, presentedAt, outcome, dns01: solver } = leader;
    const failed = outcome === 'failed';
    const record = recordNameOf(name);
    return {
      ...ref,
      record,
      key,
      presented: presented && !failed,
      presentedAt,
      failed,
      reason: reasonOf(leader),
      solver,
    };
  }

  const describe: AcmeIndex['describe'] = (name, servings) => {
    const own = current(name, challenges);
    const live = own.filter(isLiveHttp);
    // cert-manager presents one Challenge of a name at a time, and the others wait.
    const challenge = live.findLast((it) => it.presented) ?? live.at(-1) ?? own.at(-1);
    const certifiedName = challenge || certificates.has(name) ? name : wildcardOver(name);
    const record = pickCertificate(certifiedName, servings, challenge?.ref.namespace);
    const certificate = record && { secretName: record.secretName, ready: record.ready, ...record.ref };
    if (challenge) {
      const acme: AcmeInfo = {
        server: issuers.get(challenge.issuer ?? '')?.acme?.server ?? challenge.url,
        method: challenge.method,
        certificate,
        challenge: isLiveHttp(challenge) ? challengeInfo(challenge) : undefined,
        dns01: challenge.dns01 && dns01Of(name),
        caError: caError(name),
        challengedAt: own.findLast((it) => it.outcome === 'open')?.createdAt,
      };
      return { acme, namespace: challenge.ref.namespace };
    }
    if (record)
      return {
        acme: {
          ...plan(certifiedName, record.choice),
          certificate,
          dns01: dns01Of(certifiedName),
          caError: caError(certifiedName),
        },
      };
    if (certificates.has(certifiedName)) return {};
    for (const { wish } of servings.map((it) => it.host)) {
      const planned = wish && plan(wish.name, wish);
      if (wish && planned) return { acme: { ...planned, caError: caError(wish.name) } };
    }
    return {};
  };

  return { plan, describe, challengesOf: (name) => current(name, challenges) };
}

export function byName<T extends ObjectRecord & { names: string[] }>(records: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const record of oldestFirst(records)) for (const name of record.names) addTo(groups, name, record);
  return groups;
}

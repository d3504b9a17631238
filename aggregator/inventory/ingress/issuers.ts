import { isUnder } from '../../../core/basics/names.ts';
import type { ConditionInfo, IssuerInfo } from '../../../core/cluster/certificate-info.ts';
import type { AcmeInfo } from '../../../core/cluster/host-info.ts';
import {
  type Condition,
  type Custom,
  conditionOf,
  cutObject,
  hostNames,
  keyOf,
  type ObjectRecord,
  textOf,
} from './objects.ts';

const MAX_SOLVERS = 256;
const TYPES = ['acme', 'ca', 'vault', 'selfSigned', 'venafi'] as const;

type Selector = { dnsNames?: string[]; dnsZones?: string[]; matchLabels?: Record<string, string> };
type Issuer = Custom<
  { acme?: { server?: string; solvers?: { selector?: Selector; http01?: object; dns01?: object }[] } },
  { conditions?: Condition[] }
>;

interface Solver {
  method: AcmeInfo['method'];
  /** Each is unset where the selector does not use it. */
  names?: Set<string>;
  zones?: string[];
  labels: [string, string][];
}

export interface IssuerRecord extends ObjectRecord {
  key: string;
  type?: IssuerInfo['type'];
  ready?: ConditionInfo;
  /** Unset for a CA, self-signed, Vault or other issuer. */
  acme?: { server?: string; solvers: Solver[] };
}

/** For an Issuer or, with no namespace, a ClusterIssuer. */
export function slimIssuer(issuer: Issuer): IssuerRecord | undefined {
  const record = cutObject(issuer, issuer.metadata?.namespace ? 'Issuer' : 'ClusterIssuer', 'cert-manager.io/v1');
  if (!record) return undefined;
  const acme = issuer.spec?.acme;
  const solvers = (acme?.solvers ?? []).slice(0, MAX_SOLVERS).map(
    ({ selector, http01, dns01 }): Solver => ({
      method: http01 ? 'HTTP-01' : dns01 ? 'DNS-01' : undefined,
      names: selector?.dnsNames?.length ? new Set(hostNames(selector.dnsNames)) : undefined,
      zones: selector?.dnsZones?.length ? hostNames(selector.dnsZones) : undefined,
      labels: Object.entries(selector?.matchLabels ?? {}),
    }),
  );
  return {
    ...record,
    key: keyOf(record.ref),
    type: TYPES.find((type) => Object.hasOwn(issuer.spec ?? {}, type)),
    ready: conditionOf(issuer.status?.conditions, 'Ready'),
    acme: acme ? { server: textOf(acme.server), solvers } : undefined,
  };
}

/**
 * As cert-manager picks: all of a selector must match, and then a name beats the longest zone, which beats
 * the most labels, which beats coming first. A CA offers only DNS-01 for a wildcard, so that goes before all.
 */
export function pickMethod(solvers: Solver[], name: string, labels: Record<string, string>): AcmeInfo['method'] {
  let best: { method: AcmeInfo['method']; rank: number[] } | undefined;
  for (const { method, names, zones, labels: wanted } of solvers) {
    const depths = zones?.filter((zone) => isUnder(name, zone)).map((zone) => zone.split('.').length);
    if (!method || names?.has(name) === false || depths?.length === 0) continue;
    if (wanted.some(([key, value]) => labels[key] !== value)) continue;
    const suitsWildcard = name.startsWith('*.') && method === 'DNS-01';
    const rank = [Number(suitsWildcard), Number(names !== undefined), Math.max(0, ...(depths ?? [])), wanted.length];
    const lead = rank.map((value, index) => value - (best?.rank[index] ?? -1)).find(Boolean) ?? 0;
    if (lead > 0) best = { method, rank };
  }
  return best?.method;
}

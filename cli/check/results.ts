import type { Chain } from '../../core/ingress/chain.ts';
import { inspect } from '../../core/ingress/links/inspect.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { type Status, worstOf } from '../../core/report/answer.ts';
import type { Report } from '../../core/report/report.ts';

export interface NameResult {
  name: string;
  status: 'healthy' | 'failing' | 'unknown';
  addresses: string[];
  /** The full name, where a search domain supplied it. */
  foundAs?: string;
  /** The end of its CNAME chain. */
  alias?: string;
  /** Of the finding that explains a failing name. */
  code?: string;
  /** Unset where it was not tried. */
  https?: 'served' | 'not-served' | 'unknown';
  /** The earliest end among the certificates that its addresses serve. */
  certificateExpiresAt?: string;
}

export interface CheckReport extends Report {
  /** ADDRESS:PORT of the one that was asked. */
  nameserver: string;
  names: NameResult[];
  /** What is worth knowing about resolv.conf, its nameservers and the names, and is no finding. */
  remarks: string[];
}

export function nameResults({ snapshot, diagnosis: { conclusions } }: Assessment): NameResult[] {
  const codes = new Map(conclusions.flatMap(({ claims, cause }) => claims.map(({ probe }) => [probe.id, cause.code])));
  const wildcards = conclusions.filter(({ cause }) => cause.code === 'search-domain-wildcard');
  return [...snapshot.series.values()].flatMap(({ probe, samples }): NameResult[] => {
    if (probe.kind !== 'host') return [];
    const { name } = probe.host;
    const last = samples.at(-1);
    const { addresses = [], alias, name: asked = name } = last?.host?.pod ?? {};
    const misledBy = wildcards.find(({ subject }) => asked === `${name}.${subject}`);
    const code = codes.get(probe.id) ?? misledBy?.cause.code;
    const resolves = addresses.length > 0;
    const status = code ? 'failing' : resolves && !last?.fault ? 'healthy' : 'unknown';
    const foundAs = resolves && asked !== name ? asked : undefined;
    return [{ name, status, addresses, foundAs, alias: alias || undefined, code }];
  });
}

export function chainsByName({ snapshot }: Assessment): Map<string, Chain> {
  const chains = new Map<string, Chain>();
  for (const { probe, samples } of snapshot.series.values()) {
    const seen = samples.at(-1)?.host;
    if (probe.kind === 'host' && seen) chains.set(probe.host.name, inspect(probe, seen).chain);
  }
  return chains;
}

/** Authoritative servers are found through the resolver, so where that is at fault, "out of reach" would mislead. */
export function withoutResolverEchoes(gaps: Report['notChecked'], results: NameResult[]): Report['notChecked'] {
  const explained = new Set(results.filter(({ code }) => code === 'dns-upstream-timeout').map(({ name }) => name));
  return gaps.flatMap((gap) => {
    if (gap.check !== 'names') return [gap];
    const names = gap.names.filter((name) => !explained.has(name));
    return names.length > 0 ? [{ ...gap, names }] : [];
  });
}

/** Every name was asked about, so a tenant finding counts too. */
export function checkVerdict({ status, findings, names }: CheckReport): Status {
  const fails = findings.some(({ severity }) => severity !== 'info');
  return worstOf([
    status,
    fails ? 'degraded' : names.every((name) => name.status === 'healthy') ? 'healthy' : 'unknown',
  ]);
}

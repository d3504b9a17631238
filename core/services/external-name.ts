// An ExternalName Service is only a CNAME record, so it fails where its target is no name, or does not exist.
import { isIpAddress } from '../basics/names.ts';
import type { Origin } from '../cluster/origin.ts';
import type { Statement } from '../cluster/statement.ts';
import { dnsProbe } from '../kinds/dns.ts';
import { RCODE } from '../probes/answer.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { Probe } from '../probes/probe.ts';
import type { ServiceFacts } from './facts.ts';
import { aboutService, labelOf } from './statement.ts';

const DNS_PORT = 53;

/** `unknown`: no clear reply came, as when DNS itself is down. */
export type TargetState = 'resolves' | 'absent' | 'unknown';

export interface Resolver extends Origin {
  server: string;
  run(probe: Probe): Promise<Outcome | undefined>;
}

/** It asks for the target itself, because a server that cannot follow a CNAME need not say why. */
export async function lookUpTarget({ server, run, ...origin }: Resolver, name: string): Promise<TargetState> {
  if (isIpAddress(name)) return 'absent';
  const via = { role: 'nameserver', address: server, port: DNS_PORT } as const;
  const outcomes = await Promise.all(
    (['A', 'AAAA'] as const).map((type) => run(dnsProbe(origin, via, { purpose: 'extra', name, type }))),
  );
  const answers = outcomes.map((outcome) => outcome?.answer);
  if (answers.some((answer) => answer?.answers.some(({ type }) => type === 'A' || type === 'AAAA'))) return 'resolves';
  return answers.every((answer) => answer?.rcode === RCODE.nxdomain || answer?.rcode === RCODE.noError)
    ? 'absent'
    : 'unknown';
}

/** For a Service whose target is absent. `isService` tells whether NAME.NAMESPACE is one. */
export function deadExternalName(
  service: Pick<ServiceFacts, 'namespace' | 'name' | 'uid' | 'externalName'>,
  domain: string,
  isService: (namespace: string, name: string) => boolean,
): Statement {
  const { externalName: target = '' } = service;
  const label = labelOf(service);
  if (isIpAddress(target))
    return aboutService(service, {
      summary: `The Service ${label} does not resolve, because its externalName is the address ${target}, and must be a name.`,
      evidence: ['an ExternalName Service is a CNAME record, which cannot hold an address'],
      fix: `Set spec.externalName of the Service ${label} to a name. For an address, use a Service without a selector, and an EndpointSlice that lists ${target}.`,
    });
  const [, name = '', namespace = service.namespace] = /^([^.]+)(?:\.([^.]+)(?:\.svc)?)?$/.exec(target) ?? [];
  const isShort = isService(namespace, name) && labelOf({ namespace, name }) !== label;
  return aboutService(service, {
    summary: `The Service ${label} leads nowhere: it is an ExternalName for ${target}, which has no address.`,
    evidence: [
      `cluster DNS has no A or AAAA record for ${target}`,
      ...(isShort ? ['no search domain is applied to an externalName, so it must be a full name'] : []),
    ],
    fix: isShort
      ? `Set spec.externalName of the Service ${label} to ${name}.${namespace}.svc.${domain}.`
      : `Correct spec.externalName of the Service ${label}, or create the record for ${target}.`,
  });
}

// ordrs.shop is a misspelt Service of the namespace shop, and also a domain that someone could register.
import type { Inventory } from '../cluster/inventory.ts';
import type { Statement } from '../cluster/statement.ts';
import { missOf } from './near-miss.ts';
import { labelOf } from './statement.ts';

export interface ServiceReading {
  name: string;
  namespace: string;
  says: string;
  fix: string;
}

/** Undefined unless the name has the form NAME.NAMESPACE, and no object of the cluster has it. */
export function serviceReadingOf(name: string, inventory: Inventory, domain: string): ServiceReading | undefined {
  const { services, hosts } = inventory;
  const [first, namespace, ...more] = name.split('.');
  const neighbours = services.filter((each) => each.namespace === namespace);
  if (!first || !namespace || more.length > 0 || neighbours.length === 0) return undefined;
  if (neighbours.some((each) => each.name === first) || hosts.some((host) => host.name === name)) return undefined;
  const near = missOf({ bare: name, domain, services })?.near;
  return {
    name,
    namespace,
    says: `The namespace ${namespace} has no Service named ${first}.${near ? ` ${near.says}` : ''}`,
    fix: `If you mean a Service, ${near ? `use ${near.use}` : 'correct the name'}, or create ${labelOf({ namespace, name: first })}.`,
  };
}

export function withBothReadings({ name, namespace, says, fix }: ServiceReading, asHost: Statement): Statement {
  return {
    severity: 'warning',
    subject: name,
    names: [name],
    tenant: { namespace },
    summary: `${says} As a public name, ${asHost.summary}`,
    evidence: asHost.evidence,
    fix: `${fix} If you mean the public name: ${asHost.fix}`,
  };
}

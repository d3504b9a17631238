import { command } from '../basics/shell.ts';
import type { Statement } from '../cluster/statement.ts';
import type { ServiceFacts } from './facts.ts';

export const NO_ENDPOINTS = 'service-no-endpoints';
export const NOT_FOUND = 'service-not-found';

export type Words = Pick<Statement, 'summary' | 'evidence' | 'fix'>;

export const labelOf = ({ namespace, name }: { namespace: string; name: string }): string => `${namespace}/${name}`;

/** As kubectl's -l takes them. */
export const labelsText = (labels: Record<string, string>): string =>
  Object.entries(labels)
    .map((pair) => pair.join('='))
    .join();

/** One team's Service is at fault, which does not change the cluster's status. */
export function aboutService(service: Pick<ServiceFacts, 'namespace' | 'name' | 'uid'>, words: Words): Statement {
  const { namespace, name, uid = '' } = service;
  return {
    severity: 'warning',
    subject: labelOf(service),
    tenant: { namespace, objects: [{ kind: 'Service', apiVersion: 'v1', namespace, name, uid }] },
    commands: [command`kubectl -n ${namespace} get services,endpointslices,pods -o wide`],
    ...words,
  };
}

// The words of service-not-found.

import { distinct } from '../basics/collections.ts';
import { command } from '../basics/shell.ts';
import { list } from '../basics/words.ts';
import type { ServiceInfo } from '../cluster/inventory.ts';
import type { Statement } from '../cluster/statement.ts';
import type { Situation } from '../loop/world.ts';
import { parseTarget } from '../resolvers/names.ts';
import type { ServiceFacts } from '../services/facts.ts';
import type { ServiceName } from '../services/names.ts';
import { missOf } from '../services/near-miss.ts';
import { aboutService, labelOf } from '../services/statement.ts';
import type { Walked } from './walked.ts';

/** Undefined where the name may well be an outside one. */
export function serviceMissing(walked: Walked, { inventory, settings }: Situation): Statement | undefined {
  const { request, lookups, domain } = walked;
  const { bare, absolute } = parseTarget(request.name);
  const { services, nodes, hosts } = inventory;
  if ([nodes, hosts, settings.names].some((known) => known.some(({ name }) => name === bare))) return undefined;
  const miss = missOf({ bare, namespace: request.namespace, domain, services });
  if (!miss) return undefined;
  const { wanted, near, mayBePublic, marked } = miss;
  // Unless all of DNS denied the name, an outside server's fault may be the reason.
  const allDenied = lookups.every(({ result }) => result === 'not-found') && !walked.dnsIsAtFault;
  if (!marked && !near && (!allDenied || absolute)) return undefined;

  const neighbours = services.filter(({ namespace }) => namespace === wanted.namespace).map(({ name }) => name);
  const exists = neighbours.includes(wanted.name);
  const lacking = exists ? '' : `: the namespace ${wanted.namespace} has none named ${wanted.name}`;
  return {
    severity: 'warning',
    subject: `${request.namespace}/${bare}`,
    tenant: { namespace: request.namespace },
    summary: `${request.name} matches no Service for a pod in ${request.namespace}${lacking}.${near ? ` ${near.says}` : ''}`,
    evidence: distinct([
      `the Services in ${wanted.namespace}: ${list(neighbours.toSorted(), 8) || 'none, or there is no such namespace'}`,
      absolute && !marked ? 'the final dot turns the search list off, and a short name needs it' : undefined,
      !absolute && !bare.includes('.')
        ? "a name of one label finds only the Services of the pod's own namespace"
        : undefined,
      mayBePublic ? `${bare} could also be a public name, and does not resolve as one` : undefined,
    ]),
    fix: near
      ? `If that is the one you mean, have the caller use the name ${near.use}.${exists ? '' : ` Otherwise create the Service ${labelOf(wanted)}.`}`
      : `Create the Service ${labelOf(wanted)}, or correct the name in the caller's configuration.`,
  };
}

/** The Service exists, and has no record for that one pod. */
export function podNameMissing({ hostname }: ServiceName, service: ServiceFacts, all: ServiceInfo[]): Statement {
  const { endpoints, namespace, name } = service;
  const lead = `The Service ${labelOf(service)} has no record for ${hostname}`;
  const evidence = [`the pods with a name under it: ${list(endpoints.map((each) => each.hostname)) || 'none'}`];
  const tell = (why: string, fix: string): Statement => aboutService(service, { summary: lead + why, evidence, fix });

  if (endpoints.some((each) => each.hostname === hostname))
    return tell(
      ', because that pod is not Ready.',
      `Get the pod Ready. If pods must find each other before that, set spec.publishNotReadyAddresses of the Service ${labelOf(service)} to true.`,
    );
  const other = all.find(
    (each) => each.namespace === namespace && each.endpoints.some((it) => it.hostname === hostname),
  );
  if (other)
    return tell(
      `, because its StatefulSet's serviceName, or its subdomain, is ${other.name}.`,
      `Have the caller use the name ${hostname}.${other.name}.${namespace}.`,
    );
  if (endpoints.some(({ pod }) => pod === hostname))
    return tell(
      `. It selects that pod, but the pod's subdomain is not ${name}. A StatefulSet sets that from its serviceName.`,
      `Set spec.serviceName of the pod's StatefulSet to ${name}, which takes creating the StatefulSet anew. For another kind of pod, set spec.hostname and spec.subdomain.`,
    );
  return tell(
    ', because it selects no running pod with that hostname.',
    `Correct the name, or see why there is no such pod: ${command`kubectl -n ${namespace} get pods,statefulsets`}`,
  );
}

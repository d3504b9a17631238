// Whether a Service has nothing ready behind it, and why.

import { distinct } from '../basics/collections.ts';
import { command } from '../basics/shell.ts';
import { count, list } from '../basics/words.ts';
import type { Endpoint } from '../cluster/inventory.ts';
import type { Statement } from '../cluster/statement.ts';
import { usableEndpoints } from './backends.ts';
import { explainByPods, portUnknownWords } from './by-pods.ts';
import type { ServiceFacts, ServicePortFacts } from './facts.ts';
import type { KubePod } from './pods.ts';
import { aboutService, labelOf, labelsText, type Words } from './statement.ts';

export interface EndpointsQuestion {
  service: ServiceFacts;
  /** Left out, each of its ports must have an endpoint. */
  port?: ServicePortFacts;
  /** The caller's. Left out, a local traffic policy is not judged. */
  node?: string;
  /** All the pods of the Service's namespace, where they could be read. */
  pods?: KubePod[];
}

const namesOf = (endpoints: Endpoint[]): string[] => distinct(endpoints.map(({ pod, address }) => pod ?? address));

function noneLocal(service: ServiceFacts, elsewhere: Endpoint[], node: string): Words {
  const unready = service.endpoints.filter((each) => each.node === node);
  return {
    summary: `The Service ${labelOf(service)} has internalTrafficPolicy: Local and no ready pod on ${node}, so traffic from there is dropped.`,
    evidence: distinct([
      `its ready pods run on ${list(elsewhere.map((each) => each.node)) || 'no known node'}`,
      unready.length > 0 ? `on ${node}, but not usable: ${list(namesOf(unready))}` : undefined,
    ]),
    fix: `Set spec.internalTrafficPolicy of the Service ${labelOf(service)} to Cluster, or have a ready pod of it on every node with callers, as a DaemonSet does.`,
  };
}

function withoutSelector(service: ServiceFacts, port: ServicePortFacts | undefined): Words {
  const { endpoints, name } = service;
  const portLacking = port && usableEndpoints(service).length > 0;
  const state = portLacking
    ? `none of its EndpointSlices has a ${port.protocol} port ${port.name ? `named "${port.name}"` : 'without a name'}`
    : `its EndpointSlices list no ${endpoints.length > 0 ? 'ready ' : ''}address`;
  return {
    summary: `The Service ${labelOf(service)} has no selector, and ${state}.`,
    evidence: ['without a selector, Kubernetes leaves the endpoints to someone else, such as an operator'],
    fix: portLacking
      ? `Give the port in its EndpointSlice the same name and protocol as in spec.ports of the Service ${labelOf(service)}.`
      : `Add spec.selector to the Service ${labelOf(service)}, or keep an EndpointSlice with the label kubernetes.io/service-name=${name} and a ready address.`,
  };
}

function explainBySlices(service: ServiceFacts, port: ServicePortFacts | undefined): Words {
  const { endpoints, namespace, selector } = service;
  if (Object.keys(selector).length === 0) return withoutSelector(service, port);
  const ready = usableEndpoints(service);
  if (port && ready.length > 0 && typeof port.targetPort === 'string')
    return portUnknownWords(service, port, `ready, but listed without that port: ${list(namesOf(ready))}`);
  const listing = command`kubectl -n ${namespace} get pods -l ${labelsText(selector)}`;
  if (endpoints.length === 0 || ready.length > 0)
    return {
      summary: `The Service ${labelOf(service)} has no endpoints: no running pod matches its selector ${labelsText(selector)}.`,
      evidence: ['its EndpointSlices list no pod for it, ready or not'],
      fix: `If no pod has those labels, correct spec.selector of the Service, or scale its workload up. If some do, see why they have not started. To list them, run: ${listing}`,
    };
  const leaving = endpoints.filter(({ terminating }) => terminating);
  const unready = endpoints.filter(({ terminating }) => !terminating);
  return {
    summary: `The Service ${labelOf(service)} has no ready endpoint: it selects ${count(namesOf(endpoints).length, 'pod')}, and none is Ready.`,
    evidence: distinct([
      unready.length > 0 ? `not Ready: ${list(namesOf(unready))}` : undefined,
      leaving.length > 0 ? `being deleted: ${list(namesOf(leaving))}` : undefined,
    ]),
    fix: `Get the pods Ready. Describe one to see what holds them back. To list them, run: ${listing}`,
  };
}

/** Undefined where something can take the traffic. */
export function noEndpoints({ service, port, node, pods }: EndpointsQuestion): Statement | undefined {
  if (service.externalName !== undefined) return undefined;
  const ports = port ? [port] : service.ports;
  const lacking = ports.find((each) => usableEndpoints(service, each, node).length === 0);
  if (!lacking && usableEndpoints(service, undefined, node).length > 0) return undefined;

  const elsewhere = usableEndpoints(service, lacking);
  if (node !== undefined && elsewhere.length > 0) return aboutService(service, noneLocal(service, elsewhere, node));
  const byPods = pods && explainByPods({ ...service, ports }, pods);
  return aboutService(service, byPods ?? explainBySlices(service, lacking));
}

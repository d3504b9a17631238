// Which endpoints of a Service get its traffic.
import type { Endpoint } from '../cluster/inventory.ts';
import type { ServiceFacts, ServicePortFacts } from './facts.ts';

export function isHeadless({ clusterIps, externalName }: Pick<ServiceFacts, 'clusterIps' | 'externalName'>): boolean {
  return clusterIps.length === 0 && externalName === undefined;
}

/** A pod that lacks a named target port is listed, but without that port. */
export function hasPort({ ports }: Endpoint, { name, protocol }: Pick<ServicePortFacts, 'name' | 'protocol'>): boolean {
  return ports.some((each) => each.name === name && each.protocol === protocol);
}

/** As kube-proxy chooses them for a caller on `node`. A headless Service has no proxy, so DNS alone decides. */
export function usableEndpoints(service: ServiceFacts, port?: ServicePortFacts, node?: string): Endpoint[] {
  if (isHeadless(service)) return service.endpoints.filter(({ ready }) => ready);
  const anywhere = service.internalTrafficPolicy !== 'Local' || node === undefined;
  const eligible = service.endpoints.filter(
    (each) => (!port || hasPort(each, port)) && (anywhere || each.node === node),
  );
  const ready = eligible.filter((each) => each.ready);
  return ready.length > 0 ? ready : eligible.filter(({ terminating }) => terminating === 'serving');
}

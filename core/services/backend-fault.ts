// What keeps a Service from taking the requests that an ingress sends it.
import { list } from '../basics/words.ts';
import type { BackendFault, BackendRef } from '../cluster/host-routing.ts';
import type { ServiceFacts } from './facts.ts';
import { noEndpoints } from './no-endpoints.ts';

export function portMeant<Port extends { name: string; port: number; protocol: string }>(
  ports: Port[],
  { port }: BackendRef,
): Port | undefined {
  return ports.find((each) => each.protocol === 'TCP' && (each.port === port || each.name === port));
}

export function backendFault(ref: BackendRef, service: ServiceFacts | undefined): BackendFault | undefined {
  const label = `${ref.namespace}/${ref.service}`;
  if (!service) {
    return {
      lacks: 'service',
      summary: `The Service ${label} does not exist.`,
      evidence: [],
      fix: `Create the Service in the namespace ${ref.namespace}, or correct its name in the backend.`,
    };
  }
  const port = portMeant(service.ports, ref);
  if (!port && ref.port !== undefined) {
    const ports = service.ports.map(({ name, port, protocol }) => `${port}/${protocol}${name && ` (${name})`}`);
    const behind = service.ports.find(({ targetPort }) => targetPort === ref.port);
    return {
      lacks: 'port',
      summary: `The Service ${label} has no port ${typeof ref.port === 'string' ? `named "${ref.port}"` : ref.port}.`,
      evidence: [`its ports: ${list(ports, 8) || 'none'}`],
      fix: behind
        ? `Give the backend the Service's own port, ${behind.port}, in place of its targetPort.`
        : "Give the backend one of the Service's ports, or add this one to the Service.",
    };
  }
  const lacking = noEndpoints({ service, port });
  return lacking && { lacks: 'endpoint', summary: lacking.summary, evidence: lacking.evidence, fix: lacking.fix };
}

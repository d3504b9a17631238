import { distinct } from '../../basics/collections.ts';
import { command } from '../../basics/shell.ts';
import type { Backend } from '../../cluster/host-routing.ts';
import { type BackendTrouble, backendTroubles } from '../backend-trouble.ts';
import { BACKEND_OVER_TLS, nameObject } from '../describe.ts';
import type { Link } from '../link.ts';
import { faultOf } from '../rules.ts';

const labelOf = ({ namespace, service }: Backend): string => `${namespace}/${service}`;

/** With a path, it also sends a request, which shows a pod that speaks TLS or answers with an error. */
function reachCommand({ namespace, service, port, servicePort }: Backend, path?: string): string {
  const target = `${service}:${servicePort ?? (typeof port === 'number' ? port : 80)}`;
  return command`whydns reach ${path ? `http://${target}${path}` : target} -n ${namespace}`;
}

/** `summary` follows the sentence that gives the answer. */
function explain({ rule, backend, tls }: BackendTrouble): { summary: string; evidence?: string[]; fix: string } {
  if (!rule || !backend) {
    return {
      summary: 'No object that whydns reads names a Service for that path.',
      fix: "Read the ingress controller's log, which names the upstream that failed.",
    };
  }
  const fault = faultOf(backend);
  if (fault) return { ...fault, fix: `${fault.fix} For more, run: ${reachCommand(backend)}` };
  if (tls === 'unverified')
    return {
      summary: `That looks like Traefik's own error, and the port of the Service ${labelOf(backend)} is one for TLS. Most likely Traefik cannot verify the pods' certificate, which it checks against their IP address.`,
      fix: "Make a ServersTransport with the pods' CA and serverName, and name it in the Service's annotation traefik.ingress.kubernetes.io/service.serverstransport. Or send the path to a port for plain HTTP. Traefik's debug log has the exact error.",
    };
  if (tls === 'unspoken')
    return {
      summary: `That looks like a TLS server's answer to plain HTTP, so the controller does not speak TLS to the Service ${labelOf(backend)}.`,
      fix: `${BACKEND_OVER_TLS} Or send the path to a port for plain HTTP.`,
    };
  const { unresolved } = rule.source;
  if (unresolved) {
    return {
      summary: `The Gateway cannot use a backend of the route (${unresolved}).`,
      fix: `Mend what the route's status names. A Service in another namespace needs a ReferenceGrant there. For more, run: ${reachCommand(backend)}`,
    };
  }
  const shows = backend.state === 'fine' ? 'has a ready endpoint' : 'has no endpoints that whydns can read';
  return {
    summary: `The Service ${labelOf(backend)} ${shows}, so the fault lies in its ${backend.state ? 'pods' : 'target'} or on the way there.`,
    fix: `Look for a wrong targetPort, a pod that listens only on loopback or speaks TLS, or a NetworkPolicy that keeps the controller out. To find out which, run this, with --pod NAMESPACE/POD of the controller if you can: ${reachCommand(backend, rule.path)}`,
  };
}

function otherLine({ answer, backend }: BackendTrouble): string {
  return `${answer.path} also fails, with ${answer.status}. ${(backend && faultOf(backend)?.summary) ?? ''}`.trim();
}

export const ingressBackendDown: Link = {
  code: 'ingress-backend-down',
  inspect(chain) {
    const [first, ...others] = backendTroubles(chain);
    if (!first) return undefined;
    const { answer, rule, backend, pathDropped } = first;
    const { summary, evidence = [], fix } = explain(first);
    const from = answer.fromDefaultBackend ? "the controller's default backend" : 'the backend of a shorter path';
    const to =
      backend && `the Service ${labelOf(backend)}${backend.port === undefined ? '' : `, port ${backend.port}`}`;
    return {
      sharedPart: backend && labelOf(backend),
      summary: `${chain.host.name} answers ${answer.status} for ${answer.path}${pathDropped ? `, from ${from}` : ''}. ${summary}`,
      evidence: distinct([
        ...answer.lines,
        rule && to && `${nameObject(rule.source)} sends ${rule.path} to ${to}`,
        pathDropped ? 'the controller leaves out a path whose backend it cannot use' : undefined,
        ...evidence,
        ...others.map(otherLine),
      ]),
      fix,
      commands:
        rule && backend
          ? [reachCommand(backend, faultOf(backend) || rule.source.unresolved ? undefined : rule.path)]
          : [],
    };
  },
};

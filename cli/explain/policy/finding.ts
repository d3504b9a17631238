// Words blocked paths as a finding, with the rule that would open them.
import { distinct } from '../../../core/basics/collections.ts';
import { familyOf } from '../../../core/basics/names.ts';
import { plain } from '../../../core/basics/text.ts';
import { count, list } from '../../../core/basics/words.ts';
import type { Explanation, Nameserver } from '../../../core/explain/explanation.ts';
import type { Direction, Peer, Policy } from '../../../core/policy/rules.ts';
import type { Finding } from '../../../core/report/report.ts';
import type { Path } from './paths.ts';

export const DNS_BLOCKED_BY_POLICY = 'dns-blocked-by-policy';
const MAX_OBJECTS = 16;
const DIRECTIONS: readonly Direction[] = ['Egress', 'Ingress'];

const nameOf = ({ metadata }: Policy): string => `${metadata.namespace}/${metadata.name}`;
const inNamespace = (name: string): Peer => ({
  namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } },
});

export function describeServer({ address, kind, service }: Nameserver): string {
  if (kind === 'node-cache') return `the node's DNS cache (${address})`;
  return service ? `the Service ${service.namespace}/${service.name} (${address})` : `the nameserver ${address}`;
}

function peersFor({ service }: Nameserver, paths: Path[]): Peer[] {
  const matchLabels = service?.selector ?? {};
  if (service && Object.keys(matchLabels).length > 0 && paths.every(({ flow }) => flow.to.isPod))
    return [{ ...inNamespace(service.namespace), podSelector: { matchLabels } }];
  return distinct(paths.map(({ backend }) => backend.address)).map((address) => ({
    ipBlock: { cidr: `${address}/${familyOf(address) === 'IPv4' ? 32 : 128}` },
  }));
}

/** JSON is YAML too, and survives being wrapped. */
function ruleFor(direction: Direction, paths: Path[], nameserver: Nameserver, namespace: string): string {
  const ports = [
    ...new Map(paths.map(({ flow: { protocol, port } }) => [protocol + port, { protocol, port }])).values(),
  ];
  const peers = direction === 'Egress' ? { to: peersFor(nameserver, paths) } : { from: [inNamespace(namespace)] };
  return JSON.stringify({ ...peers, ports }, null, 1).replace(/\n */g, ' ');
}

/** Undefined unless some path is known to be blocked. */
export function findingOf(
  pod: string,
  paths: Path[],
  nameserver: Nameserver,
  { namespace, generatedAt }: Explanation,
): Finding | undefined {
  const blocked = paths.filter(({ allowed }) => allowed === false);
  if (blocked.length === 0) return undefined;
  const ends = DIRECTIONS.flatMap((direction) => {
    const denied = blocked.filter((path) => path[direction].allowed === false);
    const policies = distinct(denied.flatMap((path) => path[direction].isolating));
    return denied.length > 0 ? [{ direction, denied, policies }] : [];
  });
  const overUdp = blocked.filter(({ flow }) => flow.protocol === 'UDP');
  const cutOff = overUdp.length > 0 ? overUdp.length : blocked.length;
  const { backends, kind } = nameserver;
  const partly = cutOff < backends.length;
  const server = `${partly ? `${cutOff} of the ${count(backends.length, 'backend')} of ` : ''}${describeServer(nameserver)}`;
  const summary =
    overUdp.length > 0
      ? `NetworkPolicy keeps the pod ${namespace}/${pod} from reaching ${server} over UDP, so ${partly ? 'that share of ' : ''}its queries there time out.`
      : `NetworkPolicy keeps the pod ${namespace}/${pod} from reaching ${server} over TCP, so answers too large for one UDP packet fail.`;
  const evidence = distinct([
    ...ends.map(({ direction, denied, policies }) => {
      const ports = list(denied.map(({ flow }) => `${flow.protocol} ${flow.port}`));
      const addresses = list(denied.map(({ backend }) => backend.address));
      const names = list(policies.map(nameOf));
      return direction === 'Egress'
        ? `the pod's egress is limited by ${names}, and no rule allows ${ports} to ${addresses}`
        : `ingress to ${addresses} is limited by ${names}, and no rule allows ${ports} from the pod`;
    }),
    blocked.some(({ flow }) => flow.service && flow.port !== flow.service.port)
      ? "a policy applies to the DNS pods' own port, and not to the Service's port 53"
      : undefined,
    kind === 'node-cache' ? 'the cache runs on the node, so a rule for the DNS pods does not cover it' : undefined,
    'read from the objects, not measured: it holds where the network plugin enforces them and no other kind of policy overrides them',
  ]);
  const fixes = ends.map(({ direction, policies }) => {
    const where = policies.length > 1 ? 'one of ' : '';
    return `Add to spec.${direction.toLowerCase()} of ${where}${list(policies.map(nameOf))}: ${ruleFor(direction, paths, nameserver, namespace)}`;
  });
  return {
    id: plain(`${DNS_BLOCKED_BY_POLICY}/${namespace}/${pod}`),
    code: DNS_BLOCKED_BY_POLICY,
    severity: 'warning',
    scope: 'tenant',
    namespace,
    objects: distinct(ends.flatMap(({ policies }) => policies))
      .slice(0, MAX_OBJECTS)
      .map(({ metadata: { namespace, name, uid = '' } }) => ({
        kind: 'NetworkPolicy',
        apiVersion: 'networking.k8s.io/v1',
        namespace,
        name,
        uid,
      })),
    nodes: [],
    names: [],
    summary: plain(summary),
    evidence: evidence.map((line) => plain(line)),
    fix: plain(fixes.join(' '), 2000),
    runbook: `docs/causes/${DNS_BLOCKED_BY_POLICY}.md`,
    since: generatedAt,
    confirmedAt: generatedAt,
  };
}

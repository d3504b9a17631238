// Words what a backend's refusal or silence means, with the field that would mend it.

import { distinct } from '../../basics/collections.ts';
import { familyOf } from '../../basics/names.ts';
import { count, list } from '../../basics/words.ts';
import type { Statement } from '../../cluster/statement.ts';
import { declaredPorts, podName } from '../../services/pods.ts';
import { aboutService, labelOf } from '../../services/statement.ts';
import { isAnswered } from '../model/dials.ts';
import { type Dial, isProxied, type ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';
import { backendWords, dialWords, targetWords } from '../model/words.ts';
import { witnessOf } from './seen.ts';

type Refusing = ReachBackend & { proof: Dial };

/** Undefined where its pod was not read. */
export function portsDeclaredBy({ measurement, facts }: Path, { pod }: ReachBackend): number[] | undefined {
  const read = facts?.pods?.find((each) => podName(each) === pod);
  const ports = read && declaredPorts(read).filter(({ protocol = 'TCP' }) => protocol === measurement.protocol);
  return ports && distinct(ports.map(({ containerPort }) => containerPort));
}

function proofLines(path: Path, refusing: Refusing[]): string[] {
  return refusing.map((each) => `${backendWords(each)}: ${dialWords(each.proof)}, from ${witnessOf(path, each.proof)}`);
}

function portLines(path: Path, lead: Refusing): string[] {
  const declared = portsDeclaredBy(path, lead);
  if (!declared) return [];
  const { protocol } = path.measurement;
  const ports = declared.length > 0 ? `${protocol} ${list(declared.map(String), 8)}` : `no ${protocol} port`;
  const tried = path.facts?.otherPorts ?? [];
  return [`${lead.pod} declares ${ports}`, ...tried.map((dial) => `its port ${dial.port}: ${dialWords(dial)}`)];
}

/** Gives what to add to the summary, and the fix. */
function adviceFor(path: Path, refusing: Refusing[], lead: Refusing): [string, string] {
  const { backends, destination } = path.measurement;
  const { service, servicePort, way = 'pod' } = destination ?? {};
  const { port, proof } = lead;
  const pods = list(refusing.map(({ pod, address }) => pod ?? address));
  const declared = portsDeclaredBy(path, lead);
  const open = path.facts?.otherPorts?.filter(isAnswered).map((dial) => String(dial.port)) ?? [];
  const field =
    service &&
    servicePort &&
    `spec.ports[${service.ports.findIndex(({ name }) => name === servicePort.name)}].targetPort of the Service ${labelOf(service)}`;
  const isAll = refusing.length === backends.length;

  const family = familyOf(lead.address);
  const answersOtherwise = ({ pod }: Refusing): boolean =>
    backends.some(
      (each) =>
        pod &&
        each.pod === pod &&
        familyOf(each.address) !== family &&
        (isAnswered(each.direct) || isAnswered(each.control)),
    );
  if (service && refusing.every(answersOtherwise))
    return [
      `The same pods answer in the other address family, so the program does not listen on ${family}.`,
      `Make the program listen on both families, as the address :: does, or remove ${family} from spec.ipFamilies of the Service ${labelOf(service)}.`,
    ];
  if (isAll && !isProxied(way) && servicePort && servicePort.targetPort !== port)
    return [
      'A headless Service does not map its port to its targetPort.',
      `Connect to the pods' own port, ${open[0] ?? servicePort.targetPort}.`,
    ];
  if (service && !lead.pod)
    return [
      '',
      `Check the program and firewall at ${pods}, or correct the addresses and ports in the EndpointSlices of the Service ${labelOf(service)}.`,
    ];

  const moved =
    field && isProxied(way) && isAll
      ? `set ${field} to`
      : isAll
        ? 'connect to port'
        : `make the program listen on ${port} and not only on`;
  if (open.length > 0 && !declared?.includes(port))
    return [
      `${lead.pod} does not declare that port, and answers on ${list(open)}.`,
      `If that is the right program, ${moved} ${open.join(' or ')}.`,
    ];
  if (proof.ending !== 'refused')
    return [
      'The packets are dropped inside the pod, or the program accepts no more connections.',
      `Check ${pods} for a hung program, a full queue of connections or firewall rules of its own, and restart it.`,
    ];
  const otherwise =
    field && isAll && isProxied(way) && !declared?.includes(port)
      ? ` If it listens on another port, set ${field} to that.`
      : '';
  return [
    `The program may listen on loopback only (127.0.0.1), or not on that port at all.`,
    `Make the program in ${pods} listen on 0.0.0.0:${port}, or [::]:${port}.${otherwise} A readinessProbe on that port keeps such a pod out of a Service.`,
  ];
}

export function backendRefuses(path: Path, refusing: Refusing[]): Statement {
  const { backends, destination, caller } = path.measurement;
  const [lead] = refusing as [Refusing];
  const { service, backendCount = 0 } = destination ?? {};
  const tried = `${count(backends.length, 'backend')}${backends.length < backendCount ? ' that whydns sampled' : ''}`;
  const some =
    backends.length === 1
      ? 'The only backend'
      : refusing.length === backends.length
        ? `All ${tried}`
        : `${refusing.length} of the ${tried}`;
  const who = service ? `${some} of the Service ${labelOf(service)}` : `The pod at ${lead.address}`;
  const verb = refusing.every(({ proof }) => proof.ending === 'refused') ? 'refused' : 'did not answer on';
  const which = list(refusing.map(({ pod, address }) => pod ?? address));
  const [meaning, fix] = adviceFor(path, refusing, lead);
  const words = {
    summary: `${who} ${verb} port ${lead.port}: ${which}. ${meaning}`.trim(),
    evidence: [...proofLines(path, refusing), ...portLines(path, lead)],
    fix,
  };
  if (service) return aboutService(service, words);
  return {
    severity: 'warning',
    subject: lead.address,
    tenant: { namespace: lead.namespace ?? caller.namespace },
    ...words,
  };
}

/** For an address outside the cluster, or a node's. */
export function unreachable(path: Path, refusing: Refusing[]): Statement {
  const { measurement } = path;
  const target = targetWords(measurement);
  const isRefused = refusing.every(({ proof }) => proof.ending === 'refused');
  const fromNode = refusing.every(({ proof }) => proof.from.network === 'host');
  return {
    severity: 'warning',
    subject: target,
    names: [measurement.target.host],
    tenant: { namespace: measurement.caller.namespace },
    summary: `${target} ${isRefused ? 'refuses connections' : 'does not answer'}${fromNode ? ', also from the node itself, so the pod network is not the cause' : ''}.`,
    evidence: proofLines(path, refusing),
    fix: isRefused
      ? 'Check the port, and that the server runs and listens on that address.'
      : 'Check the address and port, and the firewalls and routes between the nodes and the server. If the pod uses a proxy or an egress gateway, its own way may differ.',
  };
}

// Why a Service has nothing ready behind it, from the pods of its namespace.

import { distinct, groupBy } from '../basics/collections.ts';
import { command } from '../basics/shell.ts';
import { isTypo } from '../basics/typos.ts';
import { count, list } from '../basics/words.ts';
import type { ServiceFacts } from './facts.ts';
import { declaredPorts, hasEnded, isReady, type KubePod, podName, whyNotReady } from './pods.ts';
import { labelOf, labelsText, type Words } from './statement.ts';

const MAX_REASONS = 5;

export type Selecting = Pick<ServiceFacts, 'namespace' | 'name' | 'selector' | 'ports' | 'publishNotReadyAddresses'>;

const labelsOf = ({ metadata }: KubePod): Map<string, string> => new Map(Object.entries(metadata?.labels ?? {}));

interface Difference {
  wanted: string;
  /** What the pod has in its place. */
  has?: string;
  /** From 0 to 1. */
  likeness: number;
}

const isAlike = (a: string, b: string): boolean =>
  isTypo(a.toLowerCase(), b.toLowerCase()) || a.toLowerCase().includes(b.toLowerCase()) || b.includes(a);

function differencesOf(pod: KubePod, selector: Selecting['selector']): Difference[] {
  const labels = labelsOf(pod);
  return Object.entries(selector).flatMap(([key, value]): Difference[] => {
    const [wanted, own] = [`${key}=${value}`, labels.get(key)];
    if (own === value) return [];
    if (own && isAlike(own, value)) return [{ wanted, has: `${key}=${own}`, likeness: isTypo(own, value) ? 0.9 : 0.6 }];
    const [otherKey] = [...labels].find(([each, its]) => its === value && isAlike(each, key)) ?? [];
    if (otherKey) return [{ wanted, has: `${otherKey}=${value}`, likeness: 0.8 }];
    return [{ wanted, has: own === undefined ? undefined : `${key}=${own}`, likeness: own === undefined ? 0 : 0.1 }];
  });
}

function noneMatches(service: Selecting, pods: KubePod[]): Words {
  const { namespace, selector } = service;
  const lead = `The Service ${labelOf(service)} has no endpoints, because no pod matches its selector ${labelsText(selector)}.`;
  const scaleUp = 'If its workload is scaled to zero or cannot create pods, start there';
  const rated = pods.map((pod) => {
    const differences = differencesOf(pod, selector);
    const told = list(differences.map(({ wanted, has }) => (has ? `${has}, not ${wanted}` : `no ${wanted}`)));
    return { pod, differences, told, distance: differences.reduce((sum, { likeness }) => sum + 1 - likeness, 0) };
  });
  const [best] = rated.toSorted((a, b) => a.distance - b.distance);
  if (!best)
    return {
      summary: lead,
      evidence: [`the namespace ${namespace} has no running pod, and a Service selects only in its own namespace`],
      fix: `${scaleUp}: ${command`kubectl -n ${namespace} get deployments,statefulsets,events`}`,
    };
  const nearest = rated.filter(({ told }) => told === best.told).map(({ pod }) => podName(pod));
  const fact = `${list(nearest)}, ${nearest.length > 1 ? 'have' : 'has'} ${best.told}`;
  const isNear = best.distance < Object.keys(selector).length - 0.5;
  return {
    summary: isNear ? `${lead} The nearest, ${fact}.` : lead,
    evidence: [`of the ${count(pods.length, 'pod')} in ${namespace}, the nearest, ${fact}`],
    fix: isNear
      ? `If those pods are meant, change ${list(best.differences.map(({ wanted }) => wanted))} in spec.selector of the Service ${labelOf(service)} to fit them, or change the labels in their pod template. ${scaleUp} instead.`
      : `${scaleUp}. Otherwise correct spec.selector of the Service ${labelOf(service)}. To list the workloads, run: ${command`kubectl -n ${namespace} get deployments,statefulsets`}`,
  };
}

function noneReady(service: Selecting, matching: KubePod[]): Words {
  const reasons = [...groupBy(matching, whyNotReady)].sort(([, a], [, b]) => b.length - a.length);
  const [[reason, [example = {}]] = ['', []]] = reasons;
  const which = matching.length > 1 ? `none of its ${matching.length} pods is Ready` : 'its only pod is not Ready';
  return {
    summary: `The Service ${labelOf(service)} has no ready endpoint, because ${which}: ${reason.replace(/\.$/, '')}.`,
    evidence: reasons.slice(0, MAX_REASONS).map(([why, pods]) => `${list(pods.map(podName))}: ${why}`),
    fix: `Get the pods Ready. Their events say more: ${command`kubectl -n ${service.namespace} describe pod ${podName(example)}`}`,
  };
}

function portUnknown(service: Selecting, ready: KubePod[]): Words | undefined {
  const declared = ready.flatMap(declaredPorts);
  const lacking = service.ports.find(
    ({ targetPort, protocol }) =>
      typeof targetPort === 'string' &&
      !declared.some((each) => each.name === targetPort && (each.protocol ?? 'TCP') === protocol),
  );
  if (!lacking) return undefined;
  const ports = distinct(
    declared.map(({ name, containerPort, protocol = 'TCP' }) => `${name ?? 'no name'} (${protocol} ${containerPort})`),
  );
  return portUnknownWords(service, lacking, `${list(ready.map(podName))} declare: ${list(ports, 8) || 'no port'}`);
}

export function portUnknownWords(service: Selecting, lacking: Selecting['ports'][number], evidence: string): Words {
  const { port, protocol, targetPort } = lacking;
  return {
    summary: `The Service ${labelOf(service)} has no endpoint for port ${port}, because none of its ready pods has a ${protocol} port named "${targetPort}", which is its targetPort.`,
    evidence: [evidence],
    fix: `In the Service ${labelOf(service)}, set targetPort of port ${port} to the name or number of the container's port. Or name that port "${targetPort}" in the pod template.`,
  };
}

/** `pods` are all those of its namespace. Undefined where they do not explain it. */
export function explainByPods(service: Selecting, pods: KubePod[]): Words | undefined {
  if (Object.keys(service.selector).length === 0) return undefined;
  const matches = (pod: KubePod): boolean =>
    Object.entries(service.selector).every(([key, value]) => pod.metadata?.labels?.[key] === value);
  const matching = pods.filter(matches);
  if (matching.length === 0)
    return noneMatches(
      service,
      pods.filter((pod) => !hasEnded(pod)),
    );
  const ready = matching.filter((pod) =>
    service.publishNotReadyAddresses ? !hasEnded(pod) && pod.status?.podIPs?.length : isReady(pod),
  );
  return ready.length === 0 ? noneReady(service, matching) : portUnknown(service, ready);
}

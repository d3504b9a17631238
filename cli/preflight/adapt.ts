// Turns the manifest into an install that shares no name and no host port with any other.
import type { V1Container, V1PodSpec, V1PolicyRule, V1Toleration } from '@kubernetes/client-node';
import { PREFLIGHT_PREFIX } from '../../core/cluster/preflight.ts';
import type { KubeObject } from './objects.ts';

export const RUN_LABEL = 'whydns/preflight';
const PORTS_PER_SLOT = 10;
const HOST_HTTP_PORT = 9851;

export interface Run {
  /** Random. It is in a label of every object, and in the name of each that lies outside the namespace. */
  id: string;
  /** Gives the namespace and the host ports. The API server grants a name once, so no two runs share a slot. */
  slot: number;
  /** Left out, agents run on all nodes. */
  nodes?: string[];
  /** For the aggregator. The agents tolerate everything already. */
  tolerations: V1Toleration[];
  agentImage?: string;
  aggregatorImage?: string;
  pullSecrets: string[];
  hostAgents: boolean;
}

export const namespaceOf = ({ slot }: Pick<Run, 'slot'>): string => `${PREFLIGHT_PREFIX}${slot}`;

const portVariables = ({ env = [] }: V1Container): NonNullable<V1Container['env']> =>
  env.filter(({ name }) => /^WHYDNS_\w+_PORT$/.test(name));

export function hostPortsOf({ spec }: Pick<KubeObject, 'spec'>): number[] {
  const pod = spec?.template?.spec;
  return pod?.hostNetwork ? pod.containers.flatMap(portVariables).map(({ value }) => Number(value)) : [];
}

function setVariable(container: V1Container, name: string, value: string): void {
  container.env = [...(container.env ?? []).filter((each) => each.name !== name), { name, value }];
}

/** Pods keep their usual ports, for which a firewall may have rules. The relay's is on the host, whoever names it. */
function shiftPorts(container: V1Container, onHost: boolean, { slot }: Run): void {
  for (const variable of portVariables(container)) {
    if (!onHost && variable.name !== 'WHYDNS_RELAY_PORT') continue;
    const port = Number(variable.value);
    variable.value = String(port + slot * PORTS_PER_SLOT);
    const check = container.readinessProbe?.httpGet;
    if (check?.port === port) check.port = Number(variable.value);
  }
}

/** A term may name only one node, and a pod needs to match only one term. */
function pinTo(pod: V1PodSpec, nodes: string[]): void {
  const terms = pod.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  const nodeSelectorTerms = nodes.flatMap((node) =>
    terms.map((term) => ({ ...term, matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] })),
  );
  pod.affinity = {
    ...pod.affinity,
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
  };
}

function adaptPod(pod: V1PodSpec, run: Run): void {
  pod.terminationGracePeriodSeconds = 1;
  if (run.pullSecrets.length > 0) pod.imagePullSecrets = run.pullSecrets.map((name) => ({ name }));
  // The aggregator too, since agents that are cut off reach it through the host agent on its node.
  if (run.nodes) pinTo(pod, run.nodes);
  for (const container of pod.containers) {
    shiftPorts(container, pod.hostNetwork ?? false, run);
    if (container.readinessProbe) container.readinessProbe.periodSeconds = 1;
    if (container.name === 'agent') container.image = run.agentImage ?? container.image;
    if (container.name !== 'aggregator') continue;
    container.image = run.aggregatorImage ?? container.image;
    pod.tolerations = [...(pod.tolerations ?? []), ...run.tolerations];
    if (run.nodes) setVariable(container, 'WHYDNS_ONLY_NODES', run.nodes.join());
    if (!run.hostAgents) setVariable(container, 'WHYDNS_HOST_AGENTS', 'off');
  }
}

/** Events would stay on other people's objects after the run. */
function withoutWritingEvents(rule: V1PolicyRule): V1PolicyRule[] {
  if (!rule.resources?.includes('events')) return [rule];
  const verbs = rule.verbs.filter((verb) => ['get', 'list', 'watch'].includes(verb));
  return verbs.length > 0 ? [{ ...rule, verbs }] : [];
}

/** The namespace comes first. */
export function adapt(manifest: KubeObject[], run: Run): KubeObject[] {
  const objects = structuredClone(manifest)
    .filter(({ metadata }) => run.hostAgents || metadata.name !== 'whydns-agent-host')
    .sort((a, b) => +(b.kind === 'Namespace') - +(a.kind === 'Namespace'));
  const home = objects[0]?.metadata.name;
  const unique = (name: string): string => `${name}-preflight-${run.id}`;
  for (const object of objects) {
    const { kind, metadata, roleRef, subjects = [], spec } = object;
    const isInside = metadata.namespace === home;
    if (isInside) metadata.namespace = namespaceOf(run);
    else metadata.name = kind === 'Namespace' ? namespaceOf(run) : unique(metadata.name);
    const labels = Object.entries(metadata.labels ?? {});
    const needed = labels.filter(([, value]) => run.hostAgents || value !== 'privileged');
    metadata.labels = { ...Object.fromEntries(needed), [RUN_LABEL]: run.id };

    if (roleRef && (!isInside || roleRef.kind === 'ClusterRole')) roleRef.name = unique(roleRef.name);
    for (const subject of subjects) if (subject.namespace === home) subject.namespace = namespaceOf(run);
    object.rules &&= object.rules.flatMap(withoutWritingEvents);
    const pod = spec?.template?.spec;
    if (!pod) continue;
    pod.priorityClassName &&= unique(pod.priorityClassName);
    adaptPod(pod, run);
  }
  return objects;
}

/** The adapted aggregator's pod, made to need neither the pod network nor, given `api`, any Service. */
export function onHostNetwork(adapted: V1PodSpec, run: Run, api?: { host: string; port: number }): V1PodSpec {
  const pod = { ...structuredClone(adapted), hostNetwork: true };
  for (const container of pod.containers) {
    for (const port of container.ports ?? []) {
      port.containerPort = (port.name === 'http' ? HOST_HTTP_PORT : port.containerPort) + run.slot * PORTS_PER_SLOT;
      setVariable(container, `WHYDNS_${port.name?.toUpperCase()}_PORT`, String(port.containerPort));
    }
    if (!api) continue;
    setVariable(container, 'KUBERNETES_SERVICE_HOST', api.host);
    setVariable(container, 'KUBERNETES_SERVICE_PORT', String(api.port));
  }
  return pod;
}

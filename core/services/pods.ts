// What is read of a tenant's pod, which only the command may list.

interface ContainerStatus {
  name?: string;
  ready?: boolean;
  state?: {
    waiting?: { reason?: string };
    running?: object;
    terminated?: { reason?: string; exitCode?: number };
  };
  lastState?: { terminated?: { reason?: string; exitCode?: number } };
}

interface Container {
  name?: string;
  restartPolicy?: string;
  ports?: { name?: string; containerPort: number; protocol?: string }[];
  readinessProbe?: { httpGet?: { path?: string; port: number | string }; tcpSocket?: { port: number | string } };
}

/** A pod as the API sends it. */
export interface KubePod {
  metadata?: { namespace?: string; name?: string; labels?: Record<string, string>; deletionTimestamp?: string };
  spec?: { containers?: Container[]; initContainers?: Container[] };
  status?: {
    phase?: string;
    reason?: string;
    podIPs?: { ip: string }[];
    conditions?: { type: string; status: string; reason?: string; message?: string }[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export const podName = ({ metadata }: KubePod): string => metadata?.name ?? '';

export const hasEnded = ({ status }: KubePod): boolean => status?.phase === 'Succeeded' || status?.phase === 'Failed';

export function isReady({ metadata, status }: KubePod): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready')?.status === 'True';
  return ready && metadata?.deletionTimestamp === undefined;
}

/** A sidecar's ports count, and those of other init containers do not. */
export function declaredPorts({ spec }: KubePod): NonNullable<Container['ports']> {
  const sidecars = (spec?.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === 'Always');
  return [...(spec?.containers ?? []), ...sidecars].flatMap(({ ports = [] }) => ports);
}

function whyRunningUnready({ readinessProbe }: Container = {}): string {
  if (!readinessProbe) return 'has not finished starting';
  const { httpGet, tcpSocket } = readinessProbe;
  const target = httpGet ? `GET ${httpGet.path ?? '/'} on port ${httpGet.port}` : tcpSocket && `port ${tcpSocket.port}`;
  return `does not pass its readinessProbe${target ? ` (${target})` : ''}`;
}

function whyContainerUnready({ name, state, lastState }: ContainerStatus, { spec }: KubePod): string {
  const declared = [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])].find((each) => each.name === name);
  if (state?.running) return `container ${name} ${whyRunningUnready(declared)}`;
  const ended = state?.terminated ?? lastState?.terminated;
  const ending = ended && `ended with ${ended.reason ?? 'an error'}, exit code ${ended.exitCode}`;
  if (state?.terminated) return `container ${name} ${ending}`;
  return `container ${name} waits in ${state?.waiting?.reason ?? 'its start'}${ending ? `, and last ${ending}` : ''}`;
}

export function whyNotReady(pod: KubePod): string {
  const { metadata, status } = pod;
  if (metadata?.deletionTimestamp) return 'being deleted';
  if (hasEnded(pod)) return `ended (${status?.reason ?? status?.phase})`;
  const unmet = (status?.conditions ?? []).filter((condition) => condition.status !== 'True');
  const unscheduled = unmet.find(({ type }) => type === 'PodScheduled');
  if (unscheduled) return `not scheduled: ${unscheduled.message ?? unscheduled.reason}`;
  const container = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])].find(
    ({ ready }) => !ready,
  );
  if (container) return whyContainerUnready(container, pod);
  // A readiness gate holds it back, or its node has stopped reporting.
  const ready = unmet.find(({ type }) => type === 'Ready');
  return ready?.message ?? ready?.reason ?? (ready ? 'marked not Ready, as when its node is down' : 'not started');
}

// The ephemeral container that suits a pod, or why none can be added.
import { randomBytes } from 'node:crypto';
import { toJsonString } from '@bufbuild/protobuf';
import type { V1Container, V1EphemeralContainer, V1Pod } from '@kubernetes/client-node';
import { type InsideTask, InsideTaskSchema } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { INSIDE_ARGUMENT, INSIDE_VARIABLE } from '../../proto/inside.ts';

const IMAGE_USER = 65_532;
/** Under this, the container could push the pod over its limit, and the kernel might end the pod's own program. */
const LEAST_MEMORY_MIB = 96;
const UNITS: Record<string, number> = { '': 1, m: 1e-3, k: 1e3, M: 1e6, Ki: 2 ** 10, Mi: 2 ** 20 };
const OWN_FILES = ['/etc', '/etc/resolv.conf', '/etc/hosts'];

/** Infinite for no limit, and for the units of a gigabyte and more. */
function mebibytes(quantity: string | undefined): number {
  const [, number, unit = ''] = /^([\d.]+)(\D*)$/.exec(quantity ?? '') ?? [];
  const bytes = Number(number) * (UNITS[unit] ?? Number.NaN);
  return Number.isNaN(bytes) ? Number.POSITIVE_INFINITY : bytes / 2 ** 20;
}

function memoryLimitMib({ spec }: V1Pod): number {
  const sidecars = spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === 'Always') ?? [];
  const limits = [...(spec?.containers ?? []), ...sidecars].map(({ resources }) =>
    mebibytes(resources?.limits?.memory),
  );
  return Math.min(
    mebibytes(spec?.resources?.limits?.memory),
    limits.reduce((sum, each) => sum + each, 0),
  );
}

/** As a clause. */
export function whyUnfit(pod: V1Pod): string | undefined {
  const { metadata, spec, status } = pod;
  if (metadata?.annotations?.['kubernetes.io/config.mirror'])
    return 'it is a static pod, which takes no ephemeral container';
  if (status?.phase === 'Succeeded' || status?.phase === 'Failed') return 'the pod has finished, so it has no network';
  if (metadata?.deletionTimestamp) return 'the pod is being deleted';
  if (!status?.podIP) return 'the pod has no network yet';
  if (spec?.os?.name === 'windows') return "it is a Windows pod, and the agent's image is for Linux";
  const limit = memoryLimitMib(pod);
  if (limit < LEAST_MEMORY_MIB)
    return `the pod's memory limit is ${Math.round(limit)} MiB, and under ${LEAST_MEMORY_MIB} MiB one more container could get its program killed`;
  return undefined;
}

/** A mesh lets its proxy's user bypass it, so the proxy must not be taken for the program. */
function mainContainer({ metadata, spec }: V1Pod): V1Container | undefined {
  const named = metadata?.annotations?.['kubectl.kubernetes.io/default-container'];
  const containers = spec?.containers ?? [];
  return (
    containers.find(({ name }) => name === named) ?? containers.find(({ name }) => !/(proxy|envoy|sidecar)$/.test(name))
  );
}

/** Mounts that hide the pod's resolver files from one container. An ephemeral container does not get them. */
export function hidingMounts({ spec }: V1Pod): string[] {
  return (spec?.containers ?? []).flatMap(({ name, volumeMounts = [] }) =>
    volumeMounts
      .filter(({ mountPath }) => OWN_FILES.includes(mountPath))
      .map(({ mountPath }) => `${mountPath} in ${name}`),
  );
}

export function containerFor(pod: V1Pod, image: string, task: InsideTask): V1EphemeralContainer {
  // The program's own user meets the same firewall rules, and is within the range that admission allows.
  const user = mainContainer(pod)?.securityContext?.runAsUser ?? pod.spec?.securityContext?.runAsUser;
  return {
    name: `whydns-${randomBytes(5).toString('hex')}`,
    image,
    // The node has the image for its agent, and the pod lacks the pull secrets of whydns's namespace.
    imagePullPolicy: 'IfNotPresent',
    args: [INSIDE_ARGUMENT],
    env: [
      { name: INSIDE_VARIABLE, value: toJsonString(InsideTaskSchema, task) },
      // The log mixes both streams, and must hold nothing but the result.
      { name: 'NODE_NO_WARNINGS', value: '1' },
    ],
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      runAsNonRoot: true,
      runAsUser: user === 0 ? IMAGE_USER : user,
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
}

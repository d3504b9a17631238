// Claims a namespace, and makes in it all that the pods need.
import type { V1DaemonSetList, V1NamespaceList, V1Secret } from '@kubernetes/client-node';
import { statusCode } from '../../core/api/api-error.ts';
import { duration } from '../../core/basics/words.ts';
import { explainApiError, type Kube } from '../kube/api.ts';
import { CliError } from '../terminal/exit.ts';
import { warn } from '../terminal/terminal.ts';
import { adapt, hostPortsOf, namespaceOf, RUN_LABEL, type Run } from './adapt.ts';
import type { Ledger } from './ledger.ts';
import { type KubeObject, readManifest, titleOf } from './objects.ts';
import type { SecretName } from './options.ts';
import { requirePermissions } from './permissions.ts';

const SLOTS = 12;

export interface Session {
  kube: Kube;
  ledger: Ledger;
  /** Aborts when the user interrupts. */
  signal: AbortSignal;
}

export interface Installed {
  run: Run;
  /** These are not made yet. */
  workloads: KubeObject[];
}

export async function createAll({ kube, ledger, signal }: Session, objects: KubeObject[]): Promise<void> {
  for (const object of objects) {
    signal.throwIfAborted();
    await ledger.create(object).catch((error) => {
      throw explainApiError(kube, `create the ${titleOf(object)}`, error);
    });
  }
}

async function mentionOtherRuns({ kube, signal }: Session): Promise<void> {
  const path = `/api/v1/namespaces?labelSelector=${encodeURIComponent(RUN_LABEL)}`;
  const { items } = await kube.json<V1NamespaceList>({ path, signal }).catch(() => ({ items: [] }));
  for (const { metadata: { name, creationTimestamp, deletionTimestamp } = {} } of items) {
    const age = duration(Math.max(0, Date.now() - Date.parse(String(creationTimestamp))));
    const advice = deletionTimestamp
      ? 'Kubernetes is still deleting it.'
      : `If that run is over, remove all that it left with: kubectl delete namespace ${name}`;
    warn(`Another preflight made the namespace ${name} ${age} ago. ${advice}`);
  }
}

/** An installed whydns may have been given other ports than the usual ones. */
async function takenPorts({ kube, signal }: Session): Promise<number[]> {
  const path = `/apis/apps/v1/daemonsets?labelSelector=${encodeURIComponent('app.kubernetes.io/name=whydns')}`;
  const { items } = await kube.json<V1DaemonSetList>({ path, signal }).catch(() => ({ items: [] }));
  return (items as KubeObject[]).flatMap(hostPortsOf);
}

function readPullSecret({ kube, signal }: Session, { namespace, name }: SecretName): Promise<V1Secret> {
  return kube.json<V1Secret>({ path: `/api/v1/namespaces/${namespace}/secrets/${name}`, signal }).catch((error) => {
    throw explainApiError(kube, `read the pull Secret ${namespace}/${name}`, error);
  });
}

async function claim({ kube, ledger, signal }: Session, namespace: KubeObject): Promise<boolean> {
  signal.throwIfAborted();
  try {
    await ledger.create(namespace);
    return true;
  } catch (error) {
    if (statusCode(error) === 409) return false;
    throw explainApiError(kube, `create the ${titleOf(namespace)}`, error);
  }
}

export async function install(
  session: Session,
  wanted: Omit<Run, 'slot' | 'pullSecrets'>,
  secretNames: SecretName[],
): Promise<Installed> {
  const manifest = readManifest();
  const secrets = await Promise.all(secretNames.map((name) => readPullSecret(session, name)));
  const copyName = (at: number): string => `pull-${at + 1}`;
  const runIn = (slot: number): Run => ({ ...wanted, slot, pullSecrets: secrets.map((_, at) => copyName(at)) });
  await requirePermissions(session.kube, adapt(manifest, runIn(1)), namespaceOf({ slot: 1 }), session.signal);
  const [taken] = await Promise.all([takenPorts(session), mentionOtherRuns(session)]);

  for (let slot = 1; slot <= SLOTS; slot++) {
    const run = runIn(slot);
    const [namespace, ...rest] = adapt(manifest, run);
    if (rest.flatMap(hostPortsOf).some((port) => taken.includes(port))) continue;
    if (!namespace || !(await claim(session, namespace))) continue;
    const copies = secrets.map(({ type, data }, at) => {
      const metadata = { name: copyName(at), namespace: namespaceOf(run) };
      return { apiVersion: 'v1', kind: 'Secret', metadata, type, data };
    });
    await createAll(session, [...copies, ...rest.filter(({ spec }) => !spec?.template)]);
    return { run, workloads: rest.filter(({ spec }) => spec?.template) };
  }
  throw new CliError(
    `All ${SLOTS} namespaces for preflights are taken.`,
    `See them with: kubectl get namespaces -l ${RUN_LABEL}`,
  );
}

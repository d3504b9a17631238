// Makes a run's objects, remembers them, and removes them again.
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Namespace, V1OwnerReference } from '@kubernetes/client-node';
import { statusCode } from '../../core/api/api-error.ts';
import type { Kube } from '../kube/api.ts';
import { reasonOf } from '../kube/exchange.ts';
import { RUN_LABEL } from './adapt.ts';
import { collectionOf, type KubeObject, pathOf, titleOf } from './objects.ts';

const POLL_MS = 300;
/** Kubernetes itself waits five seconds before it begins to empty a namespace. */
const REMOVAL_TIMEOUT_MS = 45_000;

export interface Leftover {
  object: KubeObject;
  reason: string;
}

export interface Ledger {
  /** The namespace must come first. The request is never aborted, or the object might appear after the removal. */
  create(object: KubeObject): Promise<void>;
  /** The namespace, if it may exist. */
  home(): string | undefined;
  /** Asks at least once for every deletion. `impatience` ends only the waiting. */
  remove(impatience: AbortSignal): Promise<Leftover[]>;
}

const isRefusal = (error: unknown): boolean => (statusCode(error) ?? 500) < 500;

function whyStaying({ status }: V1Namespace): string {
  const obstacles = status?.conditions?.filter((each) => each.status === 'True').map(({ message }) => message) ?? [];
  return ['Kubernetes is still deleting it', ...obstacles].join('; ');
}

export function createLedger(kube: Kube, runId: string): Ledger {
  const made = new Set<KubeObject>();
  let owner: V1OwnerReference | undefined;

  /** Gives why the object is still there, or nothing once it is gone. */
  async function removeOne(object: KubeObject): Promise<(Leftover & { final?: boolean })[]> {
    const path = pathOf(object);
    try {
      const found = await kube.json<V1Namespace>({ path });
      const { labels, uid, deletionTimestamp } = found.metadata ?? {};
      // The next run may have taken the namespace's name already.
      if (labels?.[RUN_LABEL] !== runId) return [];
      if (!deletionTimestamp) await kube.json({ path, method: 'DELETE', body: { preconditions: { uid } } });
      return [{ object, reason: whyStaying(object.kind === 'Namespace' ? found : {}) }];
    } catch (error) {
      const code = statusCode(error);
      return code === 404 ? [] : [{ object, reason: reasonOf(error), final: code === 401 || code === 403 }];
    }
  }

  return {
    home: () => [...made][0]?.metadata.name,
    async create(object) {
      const isOutside = owner && object.metadata.namespace !== owner.name;
      const body = { ...object, metadata: { ...object.metadata, ...(isOutside && { ownerReferences: [owner] }) } };
      // Noted first, since a request whose answer is lost may still have worked.
      made.add(object);
      const { metadata } = await kube.json<KubeObject>({ path: collectionOf(object), body }).catch((error) => {
        if (isRefusal(error)) made.delete(object);
        throw error;
      });
      owner ??= { apiVersion: 'v1', kind: 'Namespace', name: metadata.name, uid: metadata.uid ?? '' };
    },
    async remove(impatience) {
      const deadline = performance.now() + REMOVAL_TIMEOUT_MS;
      const isInside = ({ metadata }: KubeObject): boolean => owner !== undefined && metadata.namespace === owner.name;
      // These would go with the namespace. Deleted now, their pods are gone by the time that it is emptied.
      await Promise.all([...made].filter((object) => object.spec?.template).map(removeOne));
      let remaining = [...made].filter((object) => !isInside(object));
      for (let round = 0; ; round++) {
        const left = (await Promise.all(remaining.map(removeOne))).flat();
        const isOver = round > 0 && (impatience.aborted || performance.now() > deadline);
        if (isOver || left.every(({ final }) => final)) return left;
        remaining = left.map(({ object }) => object);
        if (round > 0) await sleep(POLL_MS);
      }
    },
  };
}

export function leftoverLines(left: Leftover[]): string[] {
  return left.flatMap(({ object, reason }) => {
    const { namespace, name } = object.metadata;
    return [
      `Not removed: ${titleOf(object)}: ${reason}`,
      `  kubectl ${namespace ? `-n ${namespace} ` : ''}delete ${object.kind.toLowerCase()} ${name}`,
    ];
  });
}

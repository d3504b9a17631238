import type { V1ConfigMap } from '@kubernetes/client-node';
import { statusCode } from '../../core/api/api-error.ts';
import type { Wire } from '../inventory/objects/wire.ts';
import type { ApiClient } from './api-client.ts';

/** The API server takes 1 MiB. */
const MAX_DATA_BYTES = 1_000_000;
const PLURALS = { Secret: 'secrets', ConfigMap: 'configmaps' };

/** A Secret's values are in base64. */
export type Data = Record<string, string>;

export interface StoredObjects {
  /**
   * Reads an object, asks `change` which keys to write (given undefined if there is no such object),
   * and writes those that differ, creating it if need be. Gives the data as they then are.
   */
  update(kind: keyof typeof PLURALS, name: string, change: (stored?: Data) => Data | Promise<Data>): Promise<Data>;
}

/** The objects that we keep in our own namespace. Their owner takes them with it on uninstall. */
export function createStoredObjects(
  api: ApiClient,
  namespace: string,
  serviceAccount: { name: string; uid: string },
): StoredObjects {
  return {
    async update(kind, name, change) {
      const collection = `/api/v1/namespaces/${namespace}/${PLURALS[kind]}`;
      const path = `${collection}/${name}`;
      const stored = await api.json<Wire<V1ConfigMap>>({ path }).catch((error) => {
        if (statusCode(error) !== 404) throw error;
      });
      const changes = await change(stored ? (stored.data ?? {}) : undefined);
      const data = { ...stored?.data, ...changes };
      const bytes = Object.values(data).reduce((sum, value) => sum + Buffer.byteLength(value), 0);
      if (bytes > MAX_DATA_BYTES) throw new Error(`${kind} ${name} would be over ${MAX_DATA_BYTES} bytes`);
      if (!stored) {
        const metadata = {
          name,
          labels: { 'app.kubernetes.io/name': 'whydns' },
          ownerReferences: [{ apiVersion: 'v1', kind: 'ServiceAccount', ...serviceAccount }],
        };
        await api.json({ method: 'POST', path: collection, body: { apiVersion: 'v1', kind, metadata, data } });
      } else if (Object.keys(changes).some((key) => changes[key] !== stored.data?.[key])) {
        // With the resourceVersion that was read, so that a write in between makes this one fail.
        await api.json({ method: 'PUT', path, body: { ...stored, data } });
      }
      return data;
    },
  };
}

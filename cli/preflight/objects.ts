// The objects of the manifest, and where the Kubernetes API keeps them.
import type { V1ObjectMeta, V1PodSpec, V1PolicyRule, V1RoleBinding } from '@kubernetes/client-node';
import { parseAllDocuments } from 'yaml';
import { MANIFEST } from './manifest-text.ts';

export interface KubeObject extends Partial<Pick<V1RoleBinding, 'roleRef' | 'subjects'>> {
  apiVersion: string;
  kind: string;
  metadata: V1ObjectMeta & { name: string };
  rules?: V1PolicyRule[];
  spec?: { template?: { spec: V1PodSpec } };
}

export function readManifest(): KubeObject[] {
  return parseAllDocuments(MANIFEST).flatMap((document) => document.toJS() ?? []);
}

export function resourceOf({ apiVersion, kind }: KubeObject): { group: string; resource: string } {
  const resource = `${kind.toLowerCase().replace(/s$/, 'se').replace(/y$/, 'ie')}s`;
  return { group: apiVersion.split('/').at(-2) ?? '', resource };
}

export function collectionOf(object: KubeObject): string {
  const { group, resource } = resourceOf(object);
  const { namespace } = object.metadata;
  return `/${group ? 'apis' : 'api'}/${object.apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;
}

export const pathOf = (object: KubeObject): string => `${collectionOf(object)}/${object.metadata.name}`;

export function titleOf({ kind, metadata: { namespace, name } }: KubeObject): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

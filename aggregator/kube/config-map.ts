import type { V1ConfigMap } from '@kubernetes/client-node';
import type { Wire } from '../inventory/objects/wire.ts';
import { type WatchContext, watch } from './watch.ts';

const NAME = 'whydns-config';
const KEY = 'config.yaml';

/** A file saved under another name is still the config, as long as it is the only one. */
function slimConfig({ data = {}, binaryData = {} }: Wire<V1ConfigMap>): string {
  const decoded = Object.entries(binaryData).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]);
  const files: Record<string, string> = { ...Object.fromEntries(decoded), ...data };
  const keys = Object.keys(files);
  // Several files and none of the right name: hand them over as unknown keys, which the parser then names.
  return (
    files[KEY] ?? (keys.length === 1 ? Object.values(files)[0] : undefined) ?? keys.map((key) => `${key}: 0`).join('\n')
  );
}

/** Watched and not mounted, since a kubelet takes up to a minute and a half to update a volume. */
export function watchConfig(namespace: string, context: WatchContext): () => string | undefined {
  const selectors = { fieldSelector: `metadata.name=${NAME}` };
  const found = watch({ path: `/api/v1/namespaces/${namespace}/configmaps`, selectors, slim: slimConfig }, context);
  return () => (found.state().listed ? (found.items()[0] ?? '') : undefined);
}

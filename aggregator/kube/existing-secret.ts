import type { V1Secret } from '@kubernetes/client-node';
import { statusCode } from '../../core/api/api-error.ts';
import type { Wire } from '../inventory/objects/wire.ts';
import { decodeKeys, encodeKeys, type Keys, UnusableKeysError } from '../trust/keys.ts';
import type { ApiClient } from './api-client.ts';

const NO_KEYS: Keys = { authority: { certificate: '', key: '' }, apiToken: '' };

/** Reads an operator's Secret, and never writes it. One that brings no CA gets that of `ownKeys`. */
export async function readExistingKeys(
  api: ApiClient,
  namespace: string,
  name: string,
  ownKeys: () => Promise<Keys>,
): Promise<Keys> {
  const { data = {} } = await api
    .json<Wire<V1Secret>>({ path: `/api/v1/namespaces/${namespace}/secrets/${name}` })
    .catch((error) => {
      // Worth waiting for: a controller often makes it just after the install.
      throw statusCode(error) === 404 ? new Error(`the Secret ${name} does not exist in ${namespace}`) : error;
    });
  const { authority } = data['ca.crt'] || data['ca.key'] ? NO_KEYS : await ownKeys();
  try {
    return decodeKeys({ ...encodeKeys({ ...NO_KEYS, authority }), ...data });
  } catch (error) {
    throw error instanceof UnusableKeysError ? new UnusableKeysError(error.problem, name) : error;
  }
}

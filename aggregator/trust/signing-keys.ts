import { createLocalJWKSet, errors, type JSONWebKeySet, type JWTVerifyGetKey } from 'jose';

/** Anyone who can connect can present an unknown key id, and must not drive calls to the API server. */
const MIN_REFRESH_GAP_MS = 2000;
const MAX_KEYS = 100;

export interface SigningKeys {
  /** Refreshes on an unknown key id. */
  find: JWTVerifyGetKey;
  /** Rate-limited. Never rejects: the last good keys stay. */
  refresh(): Promise<void>;
}

export function createSigningKeys(
  fetchKeys: () => Promise<JSONWebKeySet>,
  onError: (error: unknown) => void,
  now: () => number = () => performance.now(),
): SigningKeys {
  let known = createLocalJWKSet({ keys: [] });
  let refreshing: Promise<void> | undefined;
  let refreshedAt = Number.NEGATIVE_INFINITY;

  async function load(): Promise<void> {
    const set = await fetchKeys();
    if (!(set.keys?.length > 0 && set.keys.length <= MAX_KEYS)) throw new Error(`expected 1 to ${MAX_KEYS} keys`);
    // An API server publishes a key once for each time that its key files hold it, and jose refuses to choose.
    known = createLocalJWKSet({ keys: [...new Map(set.keys.map((key) => [JSON.stringify(key), key])).values()] });
  }

  async function refresh(): Promise<void> {
    if (now() - refreshedAt < MIN_REFRESH_GAP_MS) return;
    refreshing ??= load()
      .catch(onError)
      .finally(() => {
        refreshing = undefined;
        refreshedAt = now();
      });
    await refreshing;
  }

  return {
    refresh,
    async find(header, token) {
      try {
        return await known(header, token);
      } catch (error) {
        if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
        await refresh();
        return known(header, token);
      }
    },
  };
}

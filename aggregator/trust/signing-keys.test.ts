import { exportJWK, generateKeyPair } from 'jose';
import { expect, test, vi } from 'vitest';
import { createSigningKeys } from './signing-keys.ts';

test('refreshes on an unknown key id at a bounded rate, and keeps the last good keys', async () => {
  const key = await exportJWK((await generateKeyPair('ES256')).publicKey);
  const fetchKeys = vi.fn().mockResolvedValue({ keys: [{ ...key, kid: 'old' }] });
  const onError = vi.fn();
  let now = 0;
  const keys = createSigningKeys(fetchKeys, onError, () => now);
  const knows = (kid) => keys.find({ alg: 'ES256', kid }).then(Boolean, () => false);

  expect(await Promise.all([knows('old'), knows('old'), knows('new')])).toEqual([true, true, false]);
  fetchKeys.mockResolvedValue({ keys: [{ ...key, kid: 'new' }] });
  expect(await knows('new')).toBe(false);
  expect(fetchKeys).toHaveBeenCalledTimes(1);

  now += 10_000;
  expect([await knows('new'), await knows('old')]).toEqual([true, false]);

  now += 10_000;
  fetchKeys.mockResolvedValue({ keys: [] });
  expect([await knows('other'), await knows('new')]).toEqual([false, true]);
  expect(onError).toHaveBeenCalledTimes(1);
});

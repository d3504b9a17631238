import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createApiClient } from './api-client.ts';
import { reply, startFakeApi } from './fake-api-server.ts';

test('reaches an endpoint when the Service address is silent, and verifies it as the Service host', async () => {
  const fake = await startFakeApi('127.0.0.2');
  fake.handlers.set('/ok', (response) => reply(response, 200, { ok: true }));
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.2');
  onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const { signal } = fake.context;
  const endpoints = () => [{ host: '127.0.0.1', port: fake.config.port }];

  const api = createApiClient({ config: { ...fake.config, port: silent.address().port }, endpoints, signal });
  expect(await api.json({ path: '/ok' })).toEqual({ ok: true });

  const other = createApiClient({ config: { ...fake.config, host: '127.0.0.1' }, endpoints, signal });
  await expect(other.json({ path: '/ok' })).rejects.toThrow(/ALTNAME_INVALID/);
  expect(fake.requests).toHaveLength(1);
});

test('reads the token again after a 401', async () => {
  const fake = await startFakeApi();
  fake.handlers.set('/x', (response) => reply(response, 401, { message: 'Unauthorized' }));
  await expect(fake.context.api.json({ path: '/x' })).rejects.toMatchObject({ code: 401 });
  await writeFile(fake.config.tokenFile, 'rotated');
  await expect(fake.context.api.json({ path: '/x' })).rejects.toThrow('Unauthorized');
  expect(fake.requests[1].authorization).toBe('Bearer rotated');
});

test('times out in the middle of a body, and does not quote a damaged one', async () => {
  const fake = await startFakeApi();
  fake.handlers.set('/slow', (response) => response.write('{'));
  fake.handlers.set('/damaged', (response) => response.end('secret'));
  await expect(fake.context.api.json({ path: '/slow', timeoutMs: 300 })).rejects.toThrow(/did not answer|in time/);
  await expect(fake.context.api.json({ path: '/damaged' })).rejects.toThrow(/^the API server's answer is not JSON$/);
});

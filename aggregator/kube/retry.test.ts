import { expect, test } from 'vitest';
import { reply, startFakeApi } from './fake-api-server.ts';
import { retryDelayMs } from './retry.ts';

test('obeys Retry-After, slows down for a denial, and keeps trying a server that is away', async () => {
  const fake = await startFakeApi();
  fake.handlers.set('/throttled', (response) => reply(response, 429, {}, { 'retry-after': '7' }));
  fake.handlers.set('/denied', (response) => reply(response, 403, {}));
  const errorOf = (path) => fake.context.api.json({ path }).catch((error) => error);
  expect(retryDelayMs(await errorOf('/throttled'), 1)).toBe(7000);
  expect(retryDelayMs(await errorOf('/denied'), 1)).toBeLessThan(1000);
  expect(retryDelayMs(await errorOf('/denied'), 20)).toBeGreaterThan(20_000);
  expect(retryDelayMs(await errorOf('/not-installed'), 20)).toBeLessThan(10_000);
  fake.stop();
  expect(retryDelayMs(await errorOf('/'), 5000)).toBeLessThanOrEqual(1000);
});

import { expect, test, vi } from 'vitest';
import { watchConfig } from './config-map.ts';
import { startFakeApi } from './fake-api-server.ts';

const PATH = '/api/v1/namespaces/ns/configmaps';
const metadata = { name: 'whydns-config' };

test('the config is unknown until listed, then follows the ConfigMap whatever its one file is called', async () => {
  const fake = await startFakeApi();
  const read = watchConfig('ns', fake.context);
  const becomes = (text) => vi.waitFor(() => expect(read()).toBe(text), { timeout: 15_000, interval: 10 });
  expect(read()).toBeUndefined();
  await becomes('');
  fake.put(PATH, { metadata, data: { 'notes.txt': 'a', 'config.yaml': 'b' } });
  await becomes('b');
  fake.put(PATH, { metadata, binaryData: { 'whydns.yml': btoa('c') } });
  await becomes('c');
  fake.remove(PATH, metadata.name);
  await becomes('');
});

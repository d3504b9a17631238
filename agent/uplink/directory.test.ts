import { expect, test } from 'vitest';
import { createDirectorySource } from './directory.ts';

const copy = (issuedAtMs) => ({ issuedAtMs, caPem: 'ca', serverName: 'name', grpcPort: 1, relayPort: 2 });

test('the newest usable copy wins, from the file or the stream', async () => {
  let text = '{}';
  const source = createDirectorySource(() => text);
  const issued = async () => (await source.current()).issuedAtMs;
  await expect(issued()).rejects.toThrow('cannot use the directory file: it has no caPem');
  text = JSON.stringify({ ...copy(2), fieldOfALaterVersion: true });
  source.offer(copy(1));
  expect(await issued()).toBe(2);
  source.offer(copy(3));
  source.offer({ ...copy(9), grpcPort: 0 });
  expect(await issued()).toBe(3);
  text = JSON.stringify(copy(4));
  expect(await issued()).toBe(4);
  text = '{';
  expect(await issued()).toBe(4);
});

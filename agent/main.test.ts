import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fakeAggregator, SERVER_NAME } from './testing/fake-aggregator.ts';
import { closedPort, eventually } from './testing/sockets.ts';

test('the program reports, and on SIGTERM says goodbye and exits with 0', async () => {
  const { endpoint, caPem, streams } = await fakeAggregator();
  const folder = await mkdtemp(join(tmpdir(), 'whydns-agent-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  const directory = { caPem, serverName: SERVER_NAME, grpcPort: endpoint.port, podAddresses: [endpoint.address] };
  await writeFile(join(folder, 'directory.json'), JSON.stringify(directory));
  await writeFile(join(folder, 'token'), 'secret\n');
  const [echo, health, proxy] = await Promise.all([closedPort(), closedPort(), closedPort()]);
  const child = spawn(process.execPath, ['--import', 'tsx', join(import.meta.dirname, 'main.ts')], {
    stdio: ['ignore', 'ignore', 'inherit'],
    env: {
      WHYDNS_NETWORK: 'pod',
      WHYDNS_ECHO_PORT: String(echo.port),
      WHYDNS_HEALTH_PORT: String(health.port),
      WHYDNS_DIRECTORY_FILE: join(folder, 'directory.json'),
      WHYDNS_TOKEN_FILE: join(folder, 'token'),
      // Must be ignored.
      https_proxy: `http://127.0.0.1:${proxy.port}`,
    },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await eventually(() => expect(streams[0].authorization).toBe('Bearer secret'));
  expect((await fetch(`http://127.0.0.1:${health.port}/readyz`)).status).toBe(200);
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(streams[0].received.at(-1).case).toBe('goodbye');
});

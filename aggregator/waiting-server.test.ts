import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { startWaitingServer } from './waiting-server.ts';

test('is alive but not ready, reports unknown, and gives its port up at once', async () => {
  const options = { log: pino({ level: 'silent' }), address: '127.0.0.1' };
  const { port, stop } = await startWaitingServer({ ...options, port: 0 });
  onTestFinished(stop);
  const get = (path) => fetch(`http://127.0.0.1:${port}${path}`);
  expect((await get('/healthz')).status).toBe(200);
  expect((await get('/readyz')).status).toBe(503);
  expect(await (await get('/api/v1/report')).json()).toMatchObject({
    status: 'unknown',
    findings: [],
    notChecked: [{ reason: expect.stringContaining('Kubernetes API') }],
  });

  stop();
  const next = await startWaitingServer({ ...options, port });
  onTestFinished(next.stop);
  expect(next.port).toBe(port);
});

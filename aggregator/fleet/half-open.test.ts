import { once } from 'node:events';
import { connect as connectHttp2 } from 'node:http2';
import { connect, createServer } from 'node:net';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { agentService } from '../../proto/binding.ts';
import { createAuthority, issueServerCertificate, SERVER_NAME } from '../trust/certificates.ts';
import { createFleet } from './fleet.ts';
import { startFleetServer } from './server.ts';

test('a connection that goes silent with a stream open is closed', async () => {
  const authority = await createAuthority();
  const { key, certificate } = await issueServerCertificate(authority);
  const log = pino({ level: 'silent' });
  const server = await startFleetServer({
    cluster: {
      admit: async () => ({ identity: { node: 'n1', network: 'pod', podName: 'p', podUid: 'u' } }),
      inventory: () => ({ nodes: [], agentPods: [] }),
      credentials: () => ({ serverKey: key, serverCertificate: certificate }),
    },
    fleet: createFleet({ log, now: Date.now, onOutcome() {} }),
    log,
    address: '127.0.0.1',
    port: 0,
  });
  const middlebox = createServer().listen(0, '127.0.0.1');
  await once(middlebox, 'listening');
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });

  const trust = { ca: authority.certificate, servername: SERVER_NAME };
  const agent = connectHttp2(`https://127.0.0.1:${middlebox.address().port}`, trust).on('error', () => {});
  const [near] = await once(middlebox, 'connection');
  const far = connect(server.port, '127.0.0.1').on('error', () => {});
  near.pipe(far).pipe(near);
  onTestFinished(() => {
    vi.useRealTimers();
    for (const each of [agent, near, far]) each.destroy();
    middlebox.close();
    server.stop();
  });
  await once(agent, 'connect');
  const call = { ':method': 'POST', ':path': agentService.exchange.path, 'content-type': 'application/grpc' };
  agent.request({ ...call, authorization: 'Bearer t' }).on('error', () => {});
  for (const _ of ['the call is sent', 'it has arrived']) await new Promise((resolve) => agent.ping(resolve));

  near.unpipe(far);
  far.unpipe(near).resume();
  await vi.advanceTimersByTimeAsync(45_000);
  vi.useRealTimers();
  await expect.poll(() => far.destroyed, { timeout: 3000 }).toBe(true);
});

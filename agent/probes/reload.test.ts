import { once } from 'node:events';
import { createServer } from 'node:http';
import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ProbeSchema, Reason, Reload } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer } from '../basics/dialer.ts';
import { runProbe } from '../runner/run-probe.ts';
import { createReloadHistory } from './reload-history.ts';

async function serve(respond) {
  const server = createServer((request, response) => (request.url === '/metrics' ? respond(response) : response.end()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const target = { address: '127.0.0.1', port: server.address().port };
  const probe = create(ProbeSchema, { ...target, timeoutMs: 20_000, kind: { case: 'reload', value: {} } });
  const self = { reloads: createReloadHistory() };
  return () => runProbe(probe, createDialer(), undefined, self);
}

test('follows a bad Corefile and its repair, and stops reading after the metrics of CoreDNS', async () => {
  let text = '';
  const run = await serve((response) => response.write(`${text}go_goroutines 9\n`));
  const after = async (failed, hash) => {
    text = `coredns_reload_failed_total ${failed}\ncoredns_reload_version_info{hash="md5",value="${hash}"} 1\n`;
    return (await run()).reload;
  };
  expect([await after(0, 'a'), await after(1, 'b'), await after(1, 'b'), await after(1, 'a')]).toEqual([
    Reload.LOADED,
    Reload.FAILED,
    Reload.FAILED,
    Reload.LOADED,
  ]);
});

test('gives up on a response that never ends, and reports nothing of it', async () => {
  const run = await serve((response) => response.write('secret'.repeat(400_000)));
  const outcome = await run();
  expect(outcome).toMatchObject({ reason: Reason.ANSWERED, reload: undefined });
  expect(JSON.stringify(outcome)).not.toContain('secret');
});

test('a failure that nobody watched may have been repaired since', () => {
  const history = createReloadHistory();
  expect(history('a', { failed: 1, tried: 'x' }, 0)).toBe(Reload.UNSURE);
  expect(history('a', { failed: 2, tried: 'y' }, 600_000)).toBe(Reload.UNSURE);
  expect(history('a', { failed: 3, tried: 'z' }, 610_000)).toBe(Reload.FAILED);
  expect(history('a', { failed: 0, tried: '' }, 620_000)).toBe(Reload.LOADED);
});

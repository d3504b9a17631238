// Both Kubernetes clients must know an API server by its IPv6 address, whatever Node's own check makes of one.
import { readFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { connect } from 'node:net';
import tls from 'node:tls';
import { domainToASCII } from 'node:url';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { connectToAny } from '../aggregator/kube/connect.ts';
import { startFakeApi } from '../aggregator/kube/fake-api-server.ts';
import { exchange } from '../cli/kube/exchange.ts';
import { loadAccess } from '../cli/kube/kubeconfig.ts';

// As in Node 24.17, the host is converted as a name first, which leaves nothing of an IPv6 address.
beforeEach(() => {
  const sound = tls.checkServerIdentity;
  const spy = vi.spyOn(tls, 'checkServerIdentity').mockImplementation((host, peer) => sound(domainToASCII(host), peer));
  syncBuiltinESMExports();
  return () => {
    spy.mockRestore();
    syncBuiltinESMExports();
  };
});

// Each connects on loopback, and asks the server to prove that it is `host`.
async function aggregator(host, { port, caFile }) {
  const trust = { certifiedHost: host, ca: readFileSync(caFile) };
  const { socket } = await connectToAny([{ host: '127.0.0.1', port }], trust, new AbortController().signal);
  socket.destroy();
}

async function command(host, { port, caFile }) {
  const options = { server: host.includes(':') ? `[${host}]` : host, certificateAuthority: caFile };
  const { server, request } = await loadAccess(options, { KUBECONFIG: `${caFile}.missing` });
  request.agent.createConnection = (wanted) => tls.connect({ ...wanted, socket: connect(port, '127.0.0.1') });
  await exchange(server, request, { path: '/' });
}

describe.each([
  ['the aggregator', aggregator],
  ['the command', command],
])('%s', (_, client) => {
  async function meet(certified, host) {
    const { config, handlers } = await startFakeApi(certified);
    handlers.set('/', (response) => response.end('{}'));
    return client(host, config);
  }

  test.each([
    ['fd00:96::1', 'fd00:96::1'],
    ['fd00:96::a', 'FD00:0096:0:0:0:0:0:A'],
    ['10.96.0.1', '10.96.0.1'],
  ])('takes a certificate for %s from %s', (certified, host) => expect(meet(certified, host)).resolves.toBeUndefined());

  test.each([
    ['fd00:96::2', 'fd00:96::1'],
    ['10.96.0.1', '::ffff:10.96.0.1'],
    ['10.96.0.2', '10.96.0.1'],
  ])('refuses a certificate for %s from %s', (certified, host) =>
    expect(meet(certified, host)).rejects.toThrow(/ALTNAME_INVALID|is not for|does not match/),
  );
});

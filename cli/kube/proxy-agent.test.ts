// The command, through a real proxy on loopback. No name is looked up: the proxy knows only the fake API server.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { createProxy } from 'proxy';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { startFakeApi, USER_TOKEN } from '../../test/cli/fake-api.ts';
import { temporaryFolder, whydns } from '../../test/cli/whydns.ts';

const { report } = JSON.parse(
  gunzipSync(readFileSync(new URL('../../test/formats/v1/bundle.json.gz', import.meta.url))),
);
const PASSWORD = 'p@ss';

// Should the command go round the proxy, its lookup must not reach this machine's resolver.
beforeEach(() => {
  const { lookup } = dns;
  const spy = vi
    .spyOn(dns, 'lookup')
    .mockImplementation((name, ...rest) =>
      name === '127.0.0.1' ? lookup(name, ...rest) : process.nextTick(rest.at(-1), new Error(`looked up ${name}`)),
    );
  return () => spy.mockRestore();
});

async function certificateFor(...names) {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const altNames = names.map((value) => ({ type: /[a-z]/.test(value) ? 'dns' : 'ip', value }));
  const extensions = [new SubjectAlternativeNameExtension(altNames)];
  const made = await X509CertificateGenerator.createSelfSigned(
    { name: 'CN=api', signingAlgorithm: algorithm, keys, extensions },
    webcrypto,
  );
  return { cert: made.toString('pem'), key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }) };
}

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

async function setUp({
  server = 'https://api.test:6443',
  certified = ['api.test'],
  scheme = 'http',
  password = PASSWORD,
  byKubeconfig = false,
  cluster = {},
  channels = {},
}) {
  const tls = await certificateFor(...certified);
  const aggregator = await listen(createServer((_, response) => response.end(JSON.stringify(report))));
  const api = await startFakeApi(`http://${aggregator}`, { ...channels, tls: server.startsWith('https') && tls });
  onTestFinished(api.stop);

  const asked = new Set();
  const proxy = createProxy(scheme === 'https' ? createTlsServer(tls) : createServer());
  proxy.authenticate = (request) => {
    const { host } = new URL(server);
    asked.add(`${request.method} ${request.url.replace(/(?<=\w)\/.*/, '')}`);
    if (!request.url.includes(host)) return false;
    request.url = request.url.replace(host, new URL(api.url).host);
    return request.headers['proxy-authorization'] === `Basic ${btoa(`me:${PASSWORD}`)}`;
  };
  const url = `${scheme}://me:${encodeURIComponent(password)}@${await listen(proxy)}`;
  onTestFinished(() => vi.unstubAllEnvs());
  for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, byKubeconfig ? '*' : '');
  for (const name of ['HTTPS_PROXY', 'HTTP_PROXY']) vi.stubEnv(name, byKubeconfig ? '' : url);

  const file = join(temporaryFolder(), 'kubeconfig');
  const entry = {
    server,
    'certificate-authority-data': btoa(tls.cert),
    ...(byKubeconfig && { 'proxy-url': url }),
    ...cluster,
  };
  writeFileSync(file, JSON.stringify({ clusters: [{ name: 'c', cluster: entry }] }));
  const { json } = await whydns(
    'status',
    '--kubeconfig',
    file,
    '--cluster',
    'c',
    '--request-timeout',
    '20s',
    '--token',
    USER_TOKEN,
    '-o',
    'json',
  );
  return { printed: json(), asked: [...asked], seen: api.seen };
}

test.each([
  [{}, 'CONNECT api.test:6443'],
  [{ scheme: 'https', certified: ['api.test', '127.0.0.1'] }, 'CONNECT api.test:6443'],
  [{ certified: ['kubernetes'], cluster: { 'tls-server-name': 'kubernetes' } }, 'CONNECT api.test:6443'],
  [{ certified: ['other.test'], cluster: { 'insecure-skip-tls-verify': true } }, 'CONNECT api.test:6443'],
  [{ byKubeconfig: true, server: 'https://127.0.0.2:1', certified: ['127.0.0.2'] }, 'CONNECT 127.0.0.2:1'],
])('both channels go through the proxy with %j', async (options, request) => {
  for (const channels of [{ portForward: 'fails' }, { proxy: 'fails' }]) {
    const { printed, asked } = await setUp({ ...options, channels });
    expect(printed).toMatchObject({ generatedAt: report.generatedAt });
    expect(asked).toEqual([request]);
  }
});

test('for a plain HTTP server, only the WebSocket is tunnelled', async () => {
  const { printed, asked } = await setUp({ server: 'http://api.test:8001', channels: { proxy: 'fails' } });
  expect(printed).toMatchObject({ generatedAt: report.generatedAt });
  expect(asked).toEqual(['GET http://api.test:8001', 'CONNECT api.test:8001']);
});

test("a certificate for the proxy's address or for localhost does not pass for the server's", async () => {
  const certified = ['127.0.0.1', 'localhost'];
  const { printed, seen } = await setUp({ byKubeconfig: true, server: 'https://127.0.0.2:1', certified });
  expect(printed.error).toContain('does not match certificate');
  expect(seen.requests).toEqual([]);
});

test.each(['https', 'http'])("the proxy's refusal is named, without the password, for an %s server", async (scheme) => {
  const { printed } = await setUp({ server: `${scheme}://api.test:6443`, password: 'hunter2' });
  expect(printed.error).toMatch(
    /api.test:6443 \(through the proxy 127.*, from HTTPS?_PROXY\): the proxy refused .* 407$/,
  );
  expect(JSON.stringify(printed)).not.toContain('hunter2');
});

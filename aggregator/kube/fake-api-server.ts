// For tests only: an API server on loopback with just enough behaviour to be listed, watched and written.
import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as x509 from '@peculiar/x509';
import { UnsecuredJWT } from 'jose';
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { createApiClient } from './api-client.ts';

type Stored = { metadata: { name: string; resourceVersion?: string } };
type Handler = (response: ServerResponse, url: URL) => unknown;

export function reply(response: ServerResponse, code: number, body: object, headers = {}): true {
  response.writeHead(code, headers).end(JSON.stringify(body));
  return true;
}

/** Listens on 127.0.0.1 with a certificate for `certifiedHost`, and stops when the test does. */
export async function startFakeApi(certifiedHost = '127.0.0.1') {
  const objects = new Map<string, Stored>();
  /** By path. One that returns false leaves the request to the usual handling. */
  const handlers = new Map<string, Handler>();
  const requests: { method?: string; url: URL; authorization?: string }[] = [];
  const watchers = new Map<ServerResponse, string>();
  const history: { version: number; collection: string; line: string }[] = [];

  function send(collection: string, line: string): void {
    for (const [response, path] of watchers) if (path === collection) response.write(line);
  }

  function record(type: string, collection: string, object: Stored): Stored {
    const version = history.length + 2;
    const stored = { ...object, metadata: { ...object.metadata, resourceVersion: String(version) } };
    const line = `${JSON.stringify({ type, object: stored })}\n`;
    if (type === 'DELETED') objects.delete(`${collection}/${object.metadata.name}`);
    else objects.set(`${collection}/${object.metadata.name}`, stored);
    history.push({ version, collection, line });
    send(collection, line);
    return stored;
  }

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const url = new URL(request.url ?? '', 'https://api');
    const { pathname: path, searchParams: query } = url;
    requests.push({ method: request.method, url, authorization: request.headers.authorization });
    if (handlers.has(path) && handlers.get(path)?.(response, url) !== false) return;
    if (query.has('watch')) {
      response.on('close', () => watchers.delete(response)).flushHeaders();
      watchers.set(response, path);
      const missed = history.filter(
        (it) => it.collection === path && it.version > Number(query.get('resourceVersion')),
      );
      return response.write(missed.map((it) => it.line).join(''));
    }
    if (query.has('limit')) {
      const all = [...objects].filter(([key]) => key.startsWith(`${path}/`)).map(([, object]) => object);
      const from = Number(query.get('continue'));
      const to = from + Number(query.get('limit'));
      const metadata = { resourceVersion: String(history.length + 1), continue: to < all.length ? String(to) : '' };
      return reply(response, 200, { metadata, items: all.slice(from, to) });
    }
    if (request.method === 'GET') return reply(response, objects.has(path) ? 200 : 404, objects.get(path) ?? {});
    const body: Stored = JSON.parse(await text(request).catch(() => '{"metadata":{}}'));
    const collection = request.method === 'POST' ? path : path.slice(0, path.lastIndexOf('/'));
    const current = objects.get(`${collection}/${body.metadata.name}`);
    if (current?.metadata.resourceVersion !== body.metadata.resourceVersion) return reply(response, 409, {});
    return reply(response, 200, record('MODIFIED', collection, body));
  }

  const tls = await selfSigned(certifiedHost);
  const server = createServer(tls, serve).listen(0, '127.0.0.1');
  const sockets: Socket[] = [];
  server.on('connection', (socket: Socket) => sockets.push(socket));
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const folder = await mkdtemp(join(tmpdir(), 'whydns-api-'));
  const config = { host: certifiedHost, port, caFile: join(folder, 'ca.crt'), tokenFile: join(folder, 'token') };
  const claims = { 'kubernetes.io': { serviceaccount: { name: 'whydns-aggregator', uid: 'account-uid' } } };
  await writeFile(config.caFile, tls.cert);
  await writeFile(config.tokenFile, new UnsecuredJWT(claims).encode());
  const stopping = new AbortController();
  const { signal } = stopping;

  function stop(): void {
    server.close();
    // The server's own `closeAllConnections` spares those that are still in their TLS handshake.
    for (const socket of sockets.splice(0)) socket.destroy();
  }

  onTestFinished(async () => {
    stopping.abort();
    stop();
    await rm(folder, { recursive: true });
  });
  return {
    config,
    context: { api: createApiClient({ config, endpoints: () => [], signal }), log: pino({ level: 'silent' }), signal },
    objects,
    handlers,
    requests,
    watchers,
    send,
    put: (collection: string, object: Stored) => record('MODIFIED', collection, object),
    remove: (collection: string, name: string) => record('DELETED', collection, { metadata: { name } }),
    stop,
    resume: () => server.listen(port, '127.0.0.1'),
  };
}

async function selfSigned(address: string): Promise<{ key: string; cert: string }> {
  const signingAlgorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ['sign', 'verify']);
  const extensions = [new x509.SubjectAlternativeNameExtension([{ type: 'ip', value: address }])];
  const options = { name: 'CN=api', signingAlgorithm, keys, extensions };
  return {
    key: KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
    cert: (await x509.X509CertificateGenerator.createSelfSigned(options)).toString('pem'),
  };
}

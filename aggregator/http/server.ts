import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { HttpError } from '../../core/api/http-error.ts';
import { hasToken, isPortForward } from './access.ts';
import { sendPieces } from './json-stream.ts';

export interface Reply {
  type: string;
  body: string | Buffer | Iterable<string> | AsyncIterable<Buffer>;
  headers?: Record<string, string>;
  /** Called once it is sent, or its reader is gone. */
  done?(): void;
}

export interface ApiRoute {
  method: 'GET' | 'POST';
  path: string;
  /** Needs no token. */
  open?: boolean;
  /** The body of a 401, in place of the JSON error. It must hold nothing from the cluster. */
  refusal?(): Reply;
  /** `signal` aborts, with an HttpError, when the caller hangs up. */
  handle(request: { body: string; query: URLSearchParams; signal: AbortSignal }): Reply | Promise<Reply>;
}

export interface HttpOptions {
  routes: ApiRoute[];
  apiToken(): string;
  /** Whether only a port-forward can arrive from loopback. */
  trustsLoopback: boolean;
  log: Logger;
  address: string;
  port: number;
}

export const MAX_BODY_BYTES = 256 * 1024;
const MAX_CONNECTIONS = 256;
const REQUEST_TIMEOUT_MS = 10_000;

export const JSON_TYPE = 'application/json; charset=utf-8';

export function json(value: unknown): Reply {
  return { type: JSON_TYPE, body: `${JSON.stringify(value)}\n` };
}

/** Nobody is left to read it, but as an HttpError it stays out of the log. */
const hungUp = (): HttpError => new HttpError(400, 'The caller hung up.');

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of request.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > MAX_BODY_BYTES) throw new HttpError(413, `is over the limit of ${MAX_BODY_BYTES} bytes`, 'body');
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof HttpError ? error : hungUp();
  }
  return Buffer.concat(chunks).toString();
}

export async function startHttpServer(options: HttpOptions): Promise<{ port: number; stop(): void }> {
  const { routes, apiToken, log } = options;

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<Reply> {
    const caller = new AbortController();
    response.once('close', () => caller.abort(hungUp()));
    const [path, query] = (request.url ?? '').split('?');
    const onPath = routes.filter((route) => route.path === path);
    const allowed =
      hasToken(request.headers, apiToken()) ||
      (options.trustsLoopback && isPortForward(request.socket.remoteAddress, request.headers));
    if (!allowed && !onPath.some(({ open }) => open)) {
      response.setHeader('WWW-Authenticate', 'Bearer');
      const refusal = onPath[0]?.refusal?.();
      response.statusCode = 401;
      if (refusal) return refusal;
      throw new HttpError(
        401,
        'Send the key api-token of whydns\'s Secret (by default whydns-keys) as "Authorization: Bearer" or "X-Whydns-Token". kubectl port-forward needs none, unless the aggregator is on the host network.',
      );
    }
    if (onPath.length === 0) throw new HttpError(404, 'No such path. The report is at /api/v1/report.');
    const route = onPath.find(({ method }) => method === (request.method === 'HEAD' ? 'GET' : request.method));
    if (!route) {
      response.setHeader(
        'Allow',
        onPath.map(({ method }) => method),
      );
      throw new HttpError(405, `Use ${onPath.map(({ method }) => method).join(' or ')} on this path.`);
    }
    return route.handle({
      body: route.method === 'POST' ? await readBody(request) : '',
      query: new URLSearchParams(query),
      signal: caller.signal,
    });
  }

  function refuse(error: unknown, response: ServerResponse): Reply {
    if (!(error instanceof HttpError)) log.error({ err: error }, 'a request failed');
    const { status, message, field } =
      error instanceof HttpError ? error : new HttpError(500, "Internal error; see the aggregator's log.");
    response.statusCode = status;
    if (status === 413) response.setHeader('Connection', 'close');
    if (status === 429) response.setHeader('Retry-After', '5');
    return json({ error: message, field });
  }

  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    async (request, response) => {
      const reply = await answer(request, response).catch((error) => refuse(error, response));
      const { type, body, headers = {} } = reply;
      response.setHeaders(
        new Map([
          ['Content-Type', type],
          ['Cache-Control', 'no-store'],
          ['X-Content-Type-Options', 'nosniff'],
          ...Object.entries(headers),
        ]),
      );
      if (typeof body === 'string' || Buffer.isBuffer(body)) response.end(body);
      else
        await sendPieces(response, request.method === 'HEAD' ? [] : body).catch((error) => {
          log.error({ err: error }, 'an answer was cut short');
          response.destroy();
        });
      reply.done?.();
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(options.port, options.address), 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

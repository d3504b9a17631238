import { setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import { isIPv6 } from 'node:net';
import type { V1Status } from '@kubernetes/client-node';
import { FileAuth } from '@kubernetes/client-node/dist/file_auth.js';
import { ApiError, NoAnswerError } from '../../core/api/api-error.ts';
import { VERSION } from '../../proto/version.ts';
import { connectToAny } from './connect.ts';
import type { ApiAddress, ApiConfig } from './in-cluster.ts';

const DEFAULT_TIMEOUT_MS = 5000;
/** For one page of a list. */
const MAX_BODY_BYTES = 64 << 20;
const MAX_ENDPOINTS = 8;

export interface ApiRequest {
  path: string;
  method?: 'GET' | 'POST' | 'PUT';
  body?: object;
  /** For all of it: connecting, waiting and reading. */
  timeoutMs?: number;
}

/** Calls reject with ApiError, NoAnswerError, or a plain Error where the API server was not reached. */
export interface ApiClient {
  json<T>(request: ApiRequest): Promise<T>;
  /** Hands a successful response to `read`, and closes it afterwards. */
  stream<T>(request: ApiRequest, read: (response: IncomingMessage) => Promise<T>): Promise<T>;
}

export interface ApiClientOptions {
  config: ApiConfig;
  /** The API servers' own addresses, for when the Service address fails. */
  endpoints(): ApiAddress[];
  /** Ends all calls. */
  signal: AbortSignal;
}

/**
 * Every call has a connection of its own. Calls are few, and so none is lost to a pooled connection
 * that has died, and a timeout tells a silent request from an unreachable server.
 */
export function createApiClient({ config, endpoints, signal }: ApiClientOptions): ApiClient {
  const user = { name: 'whydns', authProvider: { name: 'tokenFile', config: { tokenFile: config.tokenFile } } };
  const service = { host: config.host, port: config.port };
  let auth = new FileAuth();
  let lastGood: ApiAddress = service;
  // One listener a call in flight, which is no leak.
  setMaxListeners(0, signal);

  function addresses(): ApiAddress[] {
    const known = [service, ...endpoints().slice(0, MAX_ENDPOINTS)];
    const isLastGood = (it: ApiAddress): number => Number(it.host === lastGood.host && it.port === lastGood.port);
    return known.sort((a, b) => isLastGood(b) - isLastGood(a));
  }

  async function stream<T>(request: ApiRequest, read: (response: IncomingMessage) => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const { path, method = 'GET', body, timeoutMs = DEFAULT_TIMEOUT_MS } = request;
    const call = new AbortController();
    const end = (): void => call.abort();
    const timer = setTimeout(end, timeoutMs);
    signal.addEventListener('abort', end);
    let sent = false;
    try {
      const headers: OutgoingHttpHeaders = {
        host: `${isIPv6(config.host) ? `[${config.host}]` : config.host}:${config.port}`,
        accept: 'application/json, */*',
        'user-agent': `whydns/${VERSION}`,
        ...(body && { 'content-type': 'application/json' }),
      };
      await auth.applyAuthentication(user, { headers });
      const trust = { certifiedHost: config.host, ca: await readFile(config.caFile) };
      const { socket, address } = await connectToAny(addresses(), trust, call.signal);
      call.signal.addEventListener('abort', () => socket.destroy());
      lastGood = address;
      sent = true;
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        httpRequest({ path, method, headers, signal: call.signal, createConnection: () => socket }, resolve)
          .on('error', reject)
          .end(body && JSON.stringify(body));
      });
      const code = response.statusCode ?? 0;
      if (code >= 200 && code < 300) return await read(response);
      // FileAuth reads the token again once a minute. A refusal should not wait for that.
      if (code === 401) auth = new FileAuth();
      throw new ApiError(code, parseStatus(await readText(response)), response.headers['retry-after']);
    } catch (error) {
      const timedOut = sent && call.signal.aborted && !signal.aborted;
      throw timedOut ? new NoAnswerError(`the API server did not answer within ${timeoutMs} ms`) : error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      end();
    }
  }

  return { stream, json: (request) => stream(request, async (response) => parseJson(await readText(response))) };
}

async function readText(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw new Error(`the API server's answer is over ${MAX_BODY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseJson<T>(text: string): T {
  try {
    return JSON.parse(text);
  } catch {
    // The parser's own message quotes its input, which may be our Secret.
    throw new Error("the API server's answer is not JSON");
  }
}

/** A proxy in front of the API server answers in plain text. */
function parseStatus(text: string): V1Status {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return { message: text.trim() };
  }
}

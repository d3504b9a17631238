import type { Socket } from 'node:net';
import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { VERSION } from '../../../proto/version.ts';
import { type Failure, failureOf, malformed, messageOf } from '../outcome.ts';

export const REDIRECT_STATUSES: readonly number[] = [301, 302, 303, 307, 308];
const MAX_BODY_BYTES = 64 * 1024;
const MAX_HEADER_BYTES = 64 * 1024;
/** Of 1xx responses, which may come before the real one. */
const MAX_INTERIM_RESPONSES = 8;
/** The header of a SETTINGS frame, with which an HTTP/2 server opens. */
const HTTP2_GREETING = /^\0\0.\cD\0{5}/s;

export interface Reading {
  /** Tells the server's owner why the request came. */
  purpose: string;
  readsBody: boolean | ((status: number) => boolean);
  /** Another client's, which goes before our own. */
  userAgent?: string;
}

export const CHALLENGE: Reading = { purpose: 'ACME challenge path check', readsBody: true };

export interface HttpResponse {
  status: number;
  location?: string;
  /** Not read for a redirect. */
  body: Buffer;
  /** Why the body is not whole, if it is not. */
  cutShort?: string;
}

/** The agent's bundle holds no more of it than this. */
type Undici = Pick<typeof import('undici'), 'Client'>;

let undici: Promise<Undici> | undefined;

/** It costs memory, which an agent that never fetches should not pay. */
export function loadUndici(): Promise<Undici> {
  undici ??= import('undici');
  return undici;
}

function httpFailure(error: Error & { code?: string; data?: string }): Failure {
  if (HTTP2_GREETING.test(error.data ?? '')) return malformed('it speaks only HTTP/2');
  if (error.code === 'UND_ERR_SOCKET') return { reason: Reason.CLOSED, detail: error.message };
  const invalid =
    error.name === 'HTTPParserError' || /^(UND_ERR_(HEADERS_OVERFLOW|RES_)|ERR_SSL_)/.test(error.code ?? '');
  return invalid ? malformed(messageOf(error)) : failureOf(error);
}

/** Sends one GET over an open socket. It never pauses the socket, and stops reading at the bounds. */
export async function readResponse(
  socket: Socket,
  url: URL,
  expiry: Promise<Failure>,
  { purpose, readsBody, userAgent }: Reading = CHALLENGE,
): Promise<HttpResponse | Failure> {
  const own = `whydns/${VERSION} (${purpose})`;
  const sent = { 'user-agent': userAgent ? `${userAgent} ${own}` : own, accept: '*/*', host: url.host };
  const { Client } = await loadUndici();
  const closed = Object.assign(new Error('closed before a response'), { code: 'UND_ERR_SOCKET' });
  let handedOver = false;
  const client = new Client(url.origin, {
    connect(_options, done) {
      const usable = !handedOver && !socket.destroyed;
      handedOver = true;
      queueMicrotask(() => (usable ? done(null, socket) : done(closed, null)));
    },
    allowH2: false,
    maxHeaderSize: MAX_HEADER_BYTES,
    headersTimeout: 0,
    bodyTimeout: 0,
  });

  return new Promise<HttpResponse | Failure>((resolve) => {
    let head: Pick<HttpResponse, 'status' | 'location'> | undefined;
    let interimResponses = 0;
    let body = Buffer.alloc(0);
    let bodyBytes = 0;
    const finish = (cutShort?: string): void => {
      if (head) resolve({ ...head, body: body.subarray(0, bodyBytes), cutShort });
    };
    const fail = (failure: Failure): void =>
      head ? finish(`the body did not end: ${failure.detail}`) : resolve(failure);
    expiry.then(fail);
    client.dispatch(
      { method: 'GET', path: url.pathname + url.search, headers: sent, reset: true },
      {
        // Its presence selects undici's present handler interface.
        onRequestStart() {},
        onResponseStart(_controller, status, headers) {
          if (status < 200) {
            if (++interimResponses > MAX_INTERIM_RESPONSES) fail(malformed('too many interim responses'));
            return;
          }
          head = { status, location: [headers.location].flat()[0] };
          const wantsBody = typeof readsBody === 'function' ? readsBody(status) : readsBody;
          if (!wantsBody || REDIRECT_STATUSES.includes(status)) finish();
          else body = Buffer.allocUnsafe(MAX_BODY_BYTES);
        },
        onResponseData(_controller, chunk) {
          const copiedBytes = chunk.copy(body, bodyBytes);
          bodyBytes += copiedBytes;
          if (copiedBytes < chunk.length) finish(`the body is over ${MAX_BODY_BYTES} bytes`);
        },
        onResponseEnd: () => finish(),
        onResponseError: (_controller, error) => fail(httpFailure(error)),
      },
    );
  }).finally(() => void client.destroy().catch(() => {}));
}

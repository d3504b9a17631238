// The TLS handshake and the GET that follow a TCP handshake.
import type { Socket } from 'node:net';
import { create } from '@bufbuild/protobuf';
import { type HttpResult, HttpResultSchema, Reason, TlsResultSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { withinMs } from '../deadline.ts';
import { open } from '../ingress/connect.ts';
import { hostOf, MAX_URL_LENGTH } from '../ingress/request.ts';
import { type Reading, readResponse } from '../ingress/response.ts';
import { clipDetail, type Failure, type Outcome, type ProbeContext } from '../outcome.ts';
import { servedCertificate } from '../tls/certificate.ts';
import { gotAlert, gotPlainReply, shakeHands } from '../tls/handshake.ts';

const READING: Reading = { purpose: 'reach', readsBody: false };
const BAD_REQUEST = 400;
/** For the second connection, which tries the other scheme after a failure. */
const CONTROL_TIMEOUT_MS = 700;

/** A login's redirect carries tokens in its query. */
function bareLocation(location: string | undefined, base: URL): string {
  if (location === undefined || !URL.canParse(location, base.href)) return '';
  const { protocol, host, pathname } = new URL(location, base);
  return `${protocol}//${host}${pathname}`.slice(0, MAX_URL_LENGTH);
}

async function get(socket: Socket, url: URL, expiry: Promise<Failure>): Promise<HttpResult> {
  const response = await readResponse(socket, url, expiry, READING);
  return create(
    HttpResultSchema,
    'reason' in response
      ? { reason: response.reason, detail: clipDetail(response.detail) }
      : { reason: Reason.ANSWERED, status: response.status, location: bareLocation(response.location, url) },
  );
}

function control(
  context: ProbeContext,
  passes: (socket: Socket, expiry: Promise<Failure>) => Promise<boolean>,
): Promise<boolean> {
  return withinMs(CONTROL_TIMEOUT_MS, context.expiry, async (expiry) => {
    const connection = await open(context, context.target, expiry);
    return 'socket' in connection && passes(connection.socket, expiry).finally(() => connection.socket.destroy());
  });
}

function answersPlainly(context: ProbeContext, url: URL): Promise<boolean> {
  return control(context, async (socket, expiry) => {
    // The path and query were meant to be encrypted, so they stay out. TLS servers answer plain requests with 400.
    const { reason, status } = await get(socket, new URL(`http://${url.host}/`), expiry);
    return reason === Reason.ANSWERED && status !== BAD_REQUEST;
  });
}

function answersTls(context: ProbeContext, url: URL): Promise<boolean> {
  return control(context, async (socket, expiry) => {
    const secure = await shakeHands(socket, hostOf(url), expiry);
    return !('reason' in secure) || gotAlert(secure);
  });
}

/** The caller has to destroy the socket. */
export function visit(
  socket: Socket,
  url: URL,
  context: ProbeContext,
  timeoutMs: number,
): Promise<Pick<Outcome, 'tls' | 'http'>> {
  return withinMs(timeoutMs, context.expiry, async (expiry) => {
    if (url.protocol === 'http:') {
      const http = await get(socket, url, expiry);
      const isSuspect = http.reason !== Reason.ANSWERED || http.status === BAD_REQUEST;
      // A server that takes one connection at a time must be free for the control.
      socket.destroy();
      return { http: { ...http, portIsTls: isSuspect && (await answersTls(context, url)) } };
    }
    const secure = await shakeHands(socket, hostOf(url), expiry);
    if ('reason' in secure) {
      socket.destroy();
      const portIsPlain = gotPlainReply(secure) || (!gotAlert(secure) && (await answersPlainly(context, url)));
      return {
        tls: create(TlsResultSchema, { reason: secure.reason, detail: clipDetail(secure.detail), portIsPlain }),
      };
    }
    const tls = create(TlsResultSchema, {
      reason: Reason.ANSWERED,
      certificate: servedCertificate(secure, hostOf(url)),
    });
    // Under TLS 1.3 the server judges the client after the handshake, and Node reports its alert after the stream's end.
    let alert: string | undefined;
    secure.on('error', ({ code }: NodeJS.ErrnoException) => {
      if (code?.includes('ALERT')) alert = code;
    });
    const http = await get(secure, url, expiry).finally(() => secure.destroy());
    return { tls, http: { ...http, detail: alert ?? http.detail } };
  });
}

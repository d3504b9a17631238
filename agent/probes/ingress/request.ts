import { isIP, type Socket } from 'node:net';
import tls from 'node:tls';
import { create } from '@bufbuild/protobuf';
import { Body, type Hop, HopSchema, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { clipDetail, type Failure, failureOf, malformed } from '../outcome.ts';
import { connect, HTTP_PORT, HTTPS_PORT } from './connect.ts';
import { type HostContext, step } from './context.ts';
import { plainName } from './names.ts';
import { type HttpResponse, type Reading, readResponse } from './response.ts';

export const MAX_URL_LENGTH = 2100;
const RESPONSE_STEPS = 2;
const PASSWORD_FIELD = /<input\s[^<>]{0,2000}?\btype\s{0,8}=\s{0,8}["']?password\b/i;

export interface HttpRequest {
  url: URL;
  /** Has passed the guard. */
  address: string;
  expectedBody: string;
  alsoTry443?: boolean;
  withProxyLine?: boolean;
  reading?: Reading;
}

export interface Exchange {
  hop: Hop;
  /** As it was sent. */
  location?: string;
  port443?: Reason;
}

/** A name with no final dot, or an IP literal with no brackets. */
export function hostOf(url: URL): string {
  return plainName(url.hostname).replace(/^\[(.*)\]$/, '$1');
}

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === 'https:' ? HTTPS_PORT : HTTP_PORT));
}

function proxyLine({ localAddress = '', localPort = 0 }: Socket, address: string, port: number): string {
  const family = isIP(address);
  const source = isIP(localAddress) === family ? localAddress : address;
  return `PROXY TCP${family} ${source} ${address} ${localPort} ${port}\r\n`;
}

async function respondOverTls(
  socket: Socket,
  url: URL,
  expiry: Promise<Failure>,
  reading?: Reading,
): Promise<HttpResponse | Failure> {
  const servername = isIP(hostOf(url)) ? undefined : hostOf(url);
  // No CA verifies it either: the host may be waiting for its first certificate.
  const secure = tls.connect({ socket, servername, rejectUnauthorized: false, ALPNProtocols: ['http/1.1'] });
  try {
    const failure = await new Promise<Failure | undefined>((resolve) => {
      secure.on('secureConnect', () => resolve(undefined));
      secure.on('error', (error) => resolve(malformed(`TLS handshake: ${error.code ?? error.message}`)));
      expiry.then(({ reason, detail }) => resolve({ reason, detail: `TLS handshake: ${detail}` }));
    });
    return failure ?? (await readResponse(secure, url, expiry, reading));
  } finally {
    secure.destroy();
  }
}

function compare({ body, cutShort }: HttpResponse, expected: string): Body {
  if (!expected || cutShort) return Body.UNSPECIFIED;
  const text = body.toString();
  if (text === expected) return Body.EXACT;
  return text.trimEnd() === expected ? Body.TRAILING_WHITESPACE : Body.UNSPECIFIED;
}

/** One GET on a connection of its own. */
export async function request(context: HostContext, spec: HttpRequest): Promise<Exchange> {
  const { url, address } = spec;
  const hop = create(HopSchema, { url: url.href.slice(0, MAX_URL_LENGTH), address });
  const failed = ({ reason, detail }: Failure): Hop => ({ ...hop, reason, detail: clipDetail(detail) ?? '' });
  const connection = await connect(context, { address, port: portOf(url) }, spec.alsoTry443 ?? false);
  if ('failure' in connection) return { hop: failed(connection.failure), port443: connection.port443 };

  const { socket } = connection;
  hop.connected = true;
  if (spec.withProxyLine) socket.write(proxyLine(socket, address, portOf(url)));
  const respond = url.protocol === 'https:' ? respondOverTls : readResponse;
  const response = await step(
    context,
    (expiry) => respond(socket, url, expiry, spec.reading),
    RESPONSE_STEPS * context.stepTimeoutMs,
  )
    .catch(failureOf)
    .finally(() => socket.destroy());
  if ('reason' in response) return { hop: failed(response) };
  return {
    location: response.location,
    hop: {
      ...hop,
      reason: Reason.ANSWERED,
      detail: clipDetail(response.cutShort) ?? '',
      status: response.status,
      body: compare(response, spec.expectedBody),
      bodyBytes: response.body.length,
      loginForm: PASSWORD_FIELD.test(response.body.toString('latin1')),
    },
  };
}

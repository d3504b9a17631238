// What a visitor of https://HOST/ gets at one address: the certificate and the status.
import { create } from '@bufbuild/protobuf';
import {
  HttpResultSchema,
  type HttpsVisit,
  HttpsVisitSchema,
  Reason,
  TlsResultSchema,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { clipDetail, type Failure } from '../outcome.ts';
import { servedCertificate } from '../tls/certificate.ts';
import { gotPlainReply, shakeHands } from '../tls/handshake.ts';
import { connect, HTTPS_PORT } from './connect.ts';
import { type HostContext, step } from './context.ts';
import { classify } from './guard.ts';
import { type Reading, readResponse } from './response.ts';

const READING: Reading = { purpose: 'certificate and backend check', readsBody: false };

const failed = ({ reason, detail }: Failure): Failure => ({ reason, detail: clipDetail(detail) ?? '' });

/** One connection. No redirect is followed, and no body is read. */
export async function visitHttps(context: HostContext, address: string): Promise<HttpsVisit> {
  const visit = create(HttpsVisitSchema, { address });
  if (classify(address) === 'forbidden') return visit;
  const connection = await connect(context, { address, port: HTTPS_PORT }, false);
  if ('failure' in connection) return { ...visit, reason: connection.failure.reason };
  visit.reason = Reason.ANSWERED;
  try {
    const secure = await step(context, (expiry) => shakeHands(connection.socket, context.host, expiry));
    if ('reason' in secure)
      return { ...visit, tls: create(TlsResultSchema, { ...failed(secure), portIsPlain: gotPlainReply(secure) }) };
    const certificate = servedCertificate(secure, context.host);
    const url = new URL(`https://${context.host}/`);
    const response = await step(context, (expiry) => readResponse(secure, url, expiry, READING)).finally(() =>
      secure.destroy(),
    );
    const http = 'reason' in response ? failed(response) : { reason: Reason.ANSWERED, status: response.status };
    return {
      ...visit,
      tls: create(TlsResultSchema, { reason: Reason.ANSWERED, certificate }),
      http: create(HttpResultSchema, http),
    };
  } finally {
    connection.socket.destroy();
  }
}

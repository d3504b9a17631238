import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import { promisify } from 'node:util';
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { type handleUnaryCall, Server, ServerCredentials, type ServerDuplexStream } from '@grpc/grpc-js';
import { type Extension, SubjectAlternativeNameExtension, X509CertificateGenerator } from '@peculiar/x509';
import { agentService } from '../../proto/binding.ts';
import {
  type CheckRouteRequest,
  type CheckRouteResponse,
  CheckRouteResponseSchema,
  type ExchangeRequest,
  type ExchangeResponse,
  ExchangeResponseSchema,
} from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Endpoint } from '../basics/dialer.ts';

export const SERVER_NAME = 'aggregator.test';

export async function selfSigned(...extensions: Extension[]): Promise<{ certificate: string; key: string }> {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ['sign', 'verify']);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: `CN=${SERVER_NAME}`,
    signingAlgorithm: algorithm,
    keys,
    extensions: [new SubjectAlternativeNameExtension([{ type: 'dns', value: SERVER_NAME }]), ...extensions],
  });
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { certificate: certificate.toString('pem'), key };
}

export interface AgentStream {
  authorization: string;
  received: ExchangeRequest['message'][];
  ended: boolean;
  send(message: MessageInitShape<typeof ExchangeResponseSchema>['message']): void;
  end(): void;
}

export interface StandIn {
  endpoint: Endpoint;
  caPem: string;
  streams: AgentStream[];
  /** While true, a Hello gets no plan. The real aggregator sends none until its next tick. */
  holdsPlans: boolean;
  close(): void;
}

/** A real TLS gRPC server that records what agents say, and answers each Hello with an empty plan. */
export async function startStandIn(roundMs: number): Promise<StandIn> {
  const { certificate, key } = await selfSigned();
  const streams: AgentStream[] = [];
  const checkRoute: handleUnaryCall<CheckRouteRequest, CheckRouteResponse> = ({ request }, respond) =>
    respond(null, create(CheckRouteResponseSchema, { padding: request.padding }));

  function exchange(call: ServerDuplexStream<ExchangeRequest, ExchangeResponse>): void {
    const stream: AgentStream = {
      authorization: String(call.metadata.get('authorization')[0]),
      received: [],
      ended: false,
      send: (message) => call.write(create(ExchangeResponseSchema, { message })),
      end: () => call.end(),
    };
    call.on('data', ({ message }: ExchangeRequest) => {
      stream.received.push(message);
      if (message.case !== 'hello') return;
      streams.push(stream);
      if (!standIn.holdsPlans) stream.send({ case: 'plan', value: { roundMs } });
    });
    call.on('end', () => call.end());
    call.on('close', () => {
      stream.ended = true;
    });
  }

  const server = new Server();
  server.addService(agentService, { checkRoute, exchange });
  const pair = { cert_chain: Buffer.from(certificate), private_key: Buffer.from(key) };
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', ServerCredentials.createSsl(null, [pair]));
  const standIn: StandIn = {
    endpoint: { address: '127.0.0.1', port },
    caPem: certificate,
    streams,
    holdsPlans: false,
    close: () => server.forceShutdown(),
  };
  return standIn;
}

import { type DescMessage, fromBinary, type MessageShape, toBinary } from '@bufbuild/protobuf';
import type { MethodDefinition } from '@grpc/grpc-js';
import { AgentService } from './gen/whydns/v1/agent_pb.ts';

/** The largest message that either side takes. A plan of thousands of probes is sent in parts. */
export const MAX_MESSAGE_BYTES = 1024 * 1024;

/** Larger than any link's MTU, so that a route with a size limit cannot pass for a working one. */
export const ROUTE_CHECK_BYTES = 10_000;

export const CARRIER_KEY_BYTES = 32;

interface Method<Input extends DescMessage, Output extends DescMessage> {
  name: string;
  methodKind: string;
  input: Input;
  output: Output;
}

// grpc-js fails with INTERNAL on a plain Uint8Array.
function encode<Schema extends DescMessage>(schema: Schema, message: MessageShape<Schema>): Buffer {
  const bytes = toBinary(schema, message);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function bind<Input extends DescMessage, Output extends DescMessage>(
  method: Method<Input, Output>,
): MethodDefinition<MessageShape<Input>, MessageShape<Output>> {
  const streams = method.methodKind === 'bidi_streaming';
  return {
    path: `/${AgentService.typeName}/${method.name}`,
    requestStream: streams,
    responseStream: streams,
    requestSerialize: (message) => encode(method.input, message),
    requestDeserialize: (bytes) => fromBinary(method.input, bytes),
    responseSerialize: (message) => encode(method.output, message),
    responseDeserialize: (bytes) => fromBinary(method.output, bytes),
  };
}

/** AgentService as grpc-js wants it described. */
export const agentService = {
  checkRoute: bind(AgentService.method.checkRoute),
  exchange: bind(AgentService.method.exchange),
};

/** Always a Buffer, but the types of Node's `pipe` insist that a stream takes text too. */
export type Unread = Buffer | string;

const asItIs = (bytes: Unread): Buffer => bytes as Buffer;

/** The same stream, for a carrier that passes its messages on. */
export const unreadExchange: MethodDefinition<Unread, Unread> = {
  ...agentService.exchange,
  requestSerialize: asItIs,
  requestDeserialize: asItIs,
  responseSerialize: asItIs,
  responseDeserialize: asItIs,
};

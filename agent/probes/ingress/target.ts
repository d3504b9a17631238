import { isIP } from 'node:net';
import { create } from '@bufbuild/protobuf';
import {
  type Fetch,
  FetchEnd,
  FetchSchema,
  HostResultSchema,
  Reason,
  type TargetProbe,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { clipDetail, localError, type Prober } from '../outcome.ts';
import { connect } from './connect.ts';
import type { HostContext } from './context.ts';
import { classify } from './guard.ts';
import { lookUp } from './lookup.ts';
import { request } from './request.ts';
import { runSteps } from './run-steps.ts';

const MAX_ADDRESSES = 4;

async function tryAddress(context: HostContext, { url, port }: TargetProbe, address: string): Promise<Fetch> {
  if (classify(address) === 'forbidden') return create(FetchSchema, { address, end: FetchEnd.FORBIDDEN_ADDRESS });
  if (url) {
    const { hop } = await request(context, { url: new URL(url), address, expectedBody: '' });
    return create(FetchSchema, { address, hops: [hop] });
  }
  const connection = await connect(context, { address, port }, false);
  if ('failure' in connection) {
    const { reason, detail } = connection.failure;
    return create(FetchSchema, { address, hops: [{ address, reason, detail: clipDetail(detail) }] });
  }
  connection.socket.destroy();
  return create(FetchSchema, { address, hops: [{ address, reason: Reason.ANSWERED, connected: true }] });
}

export const probeTarget: Prober<TargetProbe> = async (spec, probeContext) => {
  const { host, url, port, stepTimeoutMs } = spec;
  if (port < 1 || port > 65_535) return localError(`not a port: ${port}`);
  if (url && !(/^https?:/.test(url) && URL.canParse(url))) return localError('not an http or https URL');
  return runSteps({ name: host, stepTimeoutMs, usesHttp: url !== '' }, probeContext, async (context) => {
    const pod = isIP(host) ? undefined : await lookUp(context, context.host);
    // Sorted as text, so that IPv6 addresses might otherwise crowd out the rest.
    const addresses = (pod?.addresses ?? [host]).toSorted((a, b) => isIP(a) - isIP(b)).slice(0, MAX_ADDRESSES);
    const fetches = await Promise.all(addresses.map((address) => tryAddress(context, spec, address)));
    return create(HostResultSchema, { pod, fetches });
  });
};

import { create } from '@bufbuild/protobuf';
import { createDialer } from '../../../agent/basics/dialer.ts';
import { runProbe } from '../../../agent/runner/run-probe.ts';
import type { HostInfo } from '../../../core/cluster/host-info.ts';
import type { HostObservation } from '../../../core/probes/observation.ts';
import type { HostProbe } from '../../../core/probes/probe.ts';
import { decodeResult, encodeProbe } from '../../../core/wire/wire.ts';
import { ResultSchema } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Challenge } from './acme-client.ts';
import { NAME_SERVER, type Site } from './network.ts';

// Nothing here is meant to time out, however busy the machine.
const STEP_TIMEOUT_MS = 10_000;
const PROBE_TIMEOUT_MS = 30_000;

export interface Observed {
  probe: HostProbe;
  seen: HostObservation;
}

/** Runs the agent's own probe, as the aggregator would ask for it during this Challenge from this ACME server. */
export function observe(
  { name, address }: Site,
  { token, key }: Challenge,
  server: string,
  allowedRanges: string[] = [],
): Promise<Observed> {
  const object = { apiVersion: 'v1', namespace: 'shop', name: 'web', uid: 'uid' };
  const host: HostInfo = {
    name,
    namespace: object.namespace,
    sources: [{ ...object, kind: 'Ingress', addresses: [address], targets: [], warnings: [] }],
    acme: { server, method: 'HTTP-01', challenge: { ...object, kind: 'Challenge', token, key, presented: true } },
    changedAt: 0,
  };
  return observeHost(host, NAME_SERVER, allowedRanges);
}

export async function observeHost(host: HostInfo, resolver: string, allowedRanges: string[] = []): Promise<Observed> {
  const { name } = host;
  const probe: HostProbe = {
    kind: 'host',
    id: name,
    node: 'node',
    network: 'pod',
    host,
    server: { role: 'nameserver', address: resolver, port: 53 },
    others: [],
    searchNames: [],
    cachePolicy: 'always',
    fetches: true,
    families: ['A'],
    allowedRanges,
    stepTimeoutMs: STEP_TIMEOUT_MS,
  };
  const run = await runProbe(encodeProbe(probe, { id: 1, timeoutMs: PROBE_TIMEOUT_MS }), createDialer());
  const seen = decodeResult(create(ResultSchema, { reason: run.reason, host: run.host }), 0)?.host;
  if (!seen) throw new Error(`The probe of ${name} saw nothing: ${run.detail}`);
  return { probe, seen };
}

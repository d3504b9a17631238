// One measurement from inside a tenant's pod, with no uplink and no listener.
import { isIP } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { create } from '@bufbuild/protobuf';
import { type Probe, Reason, ResultSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import {
  type InsideResult,
  InsideResultSchema,
  type InsideTask,
  type InsideTry,
  InsideTrySchema,
} from '../../proto/gen/whydns/v1/inside_pb.ts';
import { INSIDE_QUERY_TIMEOUT_MS, MAX_INSIDE_PROBES } from '../../proto/inside.ts';
import type { Dialer } from '../basics/dialer.ts';
import { loadUndici } from '../probes/ingress/response.ts';
import { runProbe } from '../runner/run-probe.ts';
import { askAll } from './queries.ts';

const MAX_HOST_ADDRESSES = 4;

export interface Pod {
  resolvConf: string;
  hostsFile: string;
  dialer: Dialer;
  /** By the C library, which reads those same files. */
  lookUp(host: string): Promise<string[]>;
}

async function tryOnce(probe: Probe, dialer: Dialer): Promise<InsideTry> {
  let run = await runProbe(probe, dialer);
  // The pod's CPU limit also holds this container, which is busiest just after its start.
  if (run.reason === Reason.STALLED) run = await runProbe(probe, dialer);
  return create(InsideTrySchema, {
    address: probe.address,
    port: probe.port,
    result: create(ResultSchema, { ...run }),
  });
}

async function tryHost({ host, atHost }: InsideTask, { lookUp, dialer }: Pod): Promise<InsideTry[]> {
  if (atHost?.kind.case !== 'reach') return [];
  const late = sleep(2 * INSIDE_QUERY_TIMEOUT_MS, [], { ref: false });
  const addresses = isIP(host) ? [host] : await Promise.race([lookUp(host).catch(() => []), late]);
  return Promise.all(addresses.slice(0, MAX_HOST_ADDRESSES).map((address) => tryOnce({ ...atHost, address }, dialer)));
}

export async function measureInside(task: InsideTask, pod: Pod): Promise<InsideResult> {
  const { resolvConf, hostsFile, dialer } = pod;
  // Loading blocks the event loop, which the other probes would take for a stall.
  if (task.atHost?.kind.case === 'reach' && task.atHost.kind.value.url) await loadUndici();
  const probes = task.probes.filter(({ kind }) => kind.case === 'reach').slice(0, MAX_INSIDE_PROBES);
  const [queries, tries, atHost] = await Promise.all([
    isIP(task.host) ? [] : askAll(task.host, resolvConf, dialer),
    Promise.all(probes.map((probe) => tryOnce(probe, dialer))),
    tryHost(task, pod),
  ]);
  return create(InsideResultSchema, { resolvConf, hostsFile, queries, tries, atHost });
}

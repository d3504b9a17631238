// Converts between plain data and the messages of the schema. Whatever an agent sends is cut to size here.

import { create } from '@bufbuild/protobuf';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { AgentFacts, UplinkRoute } from '../cluster/agent-state.ts';
import type { Wire } from '../kinds/kind.ts';
import { KINDS } from '../kinds/table.ts';
import type { DnsAnswer, DnsRecord } from '../probes/answer.ts';
import { RUN_GAPS_PER_TIMEOUT, runsOf } from '../probes/burst.ts';
import type { Inspection, Outcome, Particulars } from '../probes/outcome.ts';
import type { AgentProbe } from '../probes/probe.ts';
import { decodeHostResult } from './ingress-wire.ts';
import { decodeHttp, decodeTls } from './reach-wire.ts';
import { clip, ENDINGS, truncate } from './wire-basics.ts';

const MAX_FILE_CHARACTERS = 65_536;
const MAX_ANSWERS = 256;
const MAX_OTHER_RECORDS = 32;
const MAX_LISTEN_ERRORS = 4;

const ROUTES: Partial<Record<pb.Route, UplinkRoute>> = {
  [pb.Route.POD]: 'pod',
  [pb.Route.SERVICE]: 'service',
  [pb.Route.AGGREGATOR_HOST]: 'aggregator-host',
  [pb.Route.OWN_HOST]: 'own-host',
};

const RELOADS: Partial<Record<pb.Reload, Particulars['reload']>> = {
  [pb.Reload.LOADED]: 'loaded',
  [pb.Reload.FAILED]: 'failed',
  [pb.Reload.UNSURE]: 'unsure',
};

export interface Timing {
  id: number;
  timeoutMs: number;
  everyMs?: number;
  rotating?: boolean;
  firstRunWithinMs?: number;
}

export function encodeProbe(probe: AgentProbe, timing: Timing): pb.Probe {
  const wire = KINDS[probe.kind].wire as Wire<AgentProbe>;
  const { address, port } = wire.destination(probe);
  const runs = runsOf(probe);
  const runGapMs = runs && Math.ceil(timing.timeoutMs / RUN_GAPS_PER_TIMEOUT);
  return create(pb.ProbeSchema, { ...timing, address, port, runs, runGapMs, kind: wire.encode(probe) });
}

function decodeRecords(records: pb.DnsRecord[], limit: number): DnsRecord[] {
  return records
    .slice(0, limit)
    .map(({ name, type, ttl, data }) => ({ name: clip(name), type: clip(type), ttl, data: clip(data) }));
}

function decodeAnswer(answer: pb.DnsAnswer): DnsAnswer {
  return {
    name: clip(answer.name),
    rcode: answer.rcode,
    authoritative: answer.authoritative,
    recursionAvailable: answer.recursionAvailable,
    truncated: answer.truncated,
    answers: decodeRecords(answer.answers, MAX_ANSWERS),
    authorities: decodeRecords(answer.authorities, MAX_OTHER_RECORDS),
    additionals: decodeRecords(answer.additionals, MAX_OTHER_RECORDS),
  };
}

function decodeInspection({ conntrack, route, ...rest }: pb.Inspection): Inspection {
  const finite = (value: number): number => (Number.isFinite(value) ? value : 0);
  return {
    forwards: { IPv4: rest.forwardsIpv4, IPv6: rest.forwardsIpv6 },
    bridgeNetfilter: rest.bridgeNetfilter,
    bridgeNetfilterIpv6: rest.bridgeNetfilterIpv6,
    conntrack: conntrack?.max
      ? {
          count: conntrack.count,
          max: conntrack.max,
          drops: finite(conntrack.drops),
          insertFailed: finite(conntrack.insertFailed),
        }
      : undefined,
    route: route && {
      prefix: clip(route.prefix),
      device: clip(route.device),
      deviceIsBridge: route.deviceIsBridge,
      vxlanMac: clip(route.vxlanMac) || undefined,
    },
    arrivedAgoMs: rest.arrivedAgoMs,
  };
}

function decodeLoad(load: pb.Load): Particulars['load'] {
  const count = (value: number): number => Math.min(Math.max(0, value || 0), Number.MAX_SAFE_INTEGER);
  if (load.spanMs === 0) return undefined;
  return {
    spanMs: load.spanMs,
    queries: count(load.queries),
    servfail: count(load.servfail),
    refused: count(load.refused),
    rejected: count(load.rejected),
    upstreamReplies: count(load.upstreamReplies),
    upstreamSeconds: count(load.upstreamSeconds),
    failedHealthChecks: count(load.failedHealthChecks),
  };
}

function decodeParticulars(result: pb.Result): Particulars | undefined {
  const { runs, lost, responder, replySource, largestPacketBytes, inspection, httpStatus, connected } = result;
  const { tls, http } = result;
  if (tls || http) return { tls: tls && decodeTls(tls), http: http && decodeHttp(http) };
  if (result.reload || result.load)
    return { reload: RELOADS[result.reload], load: result.load && decodeLoad(result.load) };
  if (!runs && !responder && !replySource && !largestPacketBytes && !inspection && !httpStatus && !connected)
    return undefined;
  return {
    burst: runs ? { runs, lost: Math.min(lost, runs) } : undefined,
    responder: clip(responder) || undefined,
    replySource: clip(replySource) || undefined,
    seenAs: clip(result.seenAs) || undefined,
    largestBytes: largestPacketBytes || undefined,
    inspection: inspection && decodeInspection(inspection),
    httpStatus: httpStatus || undefined,
    connected: connected || undefined,
  };
}

export function decodeResult(result: pb.Result, receivedAt: number): Outcome | undefined {
  const ending = ENDINGS[result.reason];
  return (
    ending && {
      at: receivedAt - result.ageMs,
      ending,
      rttMs: result.rttUs / 1000,
      answer: result.dns && decodeAnswer(result.dns),
      host: result.host && decodeHostResult(result.host, receivedAt - result.ageMs),
      more: decodeParticulars(result),
      detail: clip(result.detail) || undefined,
    }
  );
}

export function decodeFacts(facts: pb.Facts | undefined): AgentFacts {
  const { resolvConf, hostsFile, echoPort, listenErrors, relayFull, probeLevel, identity, mtu } =
    facts ?? create(pb.FactsSchema);
  return {
    resolvConf: truncate(resolvConf, MAX_FILE_CHARACTERS),
    hostsFile: truncate(hostsFile, MAX_FILE_CHARACTERS),
    echoPort: echoPort <= 0xffff ? echoPort : 0,
    listenErrors: listenErrors.slice(0, MAX_LISTEN_ERRORS).map(clip),
    relayFull,
    probeLevel,
    identity: clip(identity) || undefined,
    mtu: Math.min(mtu, 0xffff),
  };
}

export function decodeRoute(route: pb.Route): UplinkRoute {
  return ROUTES[route] ?? 'unknown';
}

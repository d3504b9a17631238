// How a probe ends if it is run now.

import { familyOf } from '../../core/basics/names.ts';
import { agentId } from '../../core/cluster/origin.ts';
import { fetched, found, observation } from '../../core/ingress/links/test-observations.ts';
import type { DnsAnswer } from '../../core/probes/answer.ts';
import { RCODE } from '../../core/probes/answer.ts';
import { runsOf } from '../../core/probes/burst.ts';
import type { HostLookup } from '../../core/probes/observation.ts';
import {
  type AgentProbe,
  type ConnectProbe,
  type DnsProbe,
  type EchoProbe,
  hasRandomLabel,
  type InspectProbe,
  type TargetProbe,
} from '../../core/probes/probe.ts';
import { PORTS, SEARCH_DOMAIN, UPSTREAM } from './cluster.ts';
import { askReload, askUpstream, query } from './dns.ts';
import { firstOf, type Place } from './fault.ts';
import { runHost } from './host-probe.ts';
import { API_SERVER, type Network, roundTrip } from './network.ts';
import { connectToReplica } from './ports.ts';
import { runReach } from './reach.ts';
import type { Result } from './result.ts';
import { askProxy, connectToService } from './services.ts';

const LEASE_RENEWED_EVERY_MS = 10_000;
const EMPTY_ANSWER: DnsAnswer = {
  name: '',
  rcode: RCODE.noError,
  authoritative: false,
  recursionAvailable: true,
  truncated: false,
  answers: [],
  authorities: [],
  additionals: [],
};

function runDns(network: Network, from: Place, probe: DnsProbe): Result {
  const names = probe.candidates ?? [hasRandomLabel(probe) ? `random.${probe.name}` : probe.name];
  let result: Result = { ending: 'timeout' };
  for (const name of names) {
    const { type, transport, purpose } = probe;
    const ask = (asked: string) =>
      query(network, from, probe.server.address, { name, type: asked, transport, purpose });
    const { reply, source } = ask(type);
    if (reply === 'silence' || (purpose === 'paired' && ask(type === 'A' ? 'AAAA' : 'A').reply === 'silence'))
      return { ending: 'timeout' };
    if (reply === 'port-closed') return { ending: 'refused' };
    const rcode = Array.isArray(reply) ? RCODE.noError : RCODE[reply];
    const answers = Array.isArray(reply) ? reply.map((data) => ({ name, type, ttl: 30, data })) : [];
    result = {
      ending: 'answered',
      answer: { ...EMPTY_ANSWER, name, rcode, answers },
      more: source ? { replySource: source } : undefined,
    };
    if (answers.length > 0 || reply === 'servfail' || reply === 'refused') break;
  }
  return result;
}

function runTarget(network: Network, from: Place, { server, target }: TargetProbe): Result {
  const { reply } = query(network, from, server.address, { name: target.host, type: 'A', transport: 'udp' });
  const addresses = Array.isArray(reply) ? reply : [];
  const lookup = found(...addresses);
  const pod: HostLookup =
    reply === 'silence' || reply === 'port-closed'
      ? { ...lookup, ending: reply === 'silence' ? 'timeout' : 'refused' }
      : { ...lookup, rcode: Array.isArray(reply) ? RCODE.noError : RCODE[reply] };
  const status = firstOf(network.faults, (fault) => fault.target?.(from.node)) ?? 200;
  const fetches = addresses.map((address) => fetched(address, [{ status }]));
  return { ending: 'answered', host: observation({ pod, fetches, authority: undefined }) };
}

function inspect({ cluster, faults }: Network, { node, address }: InspectProbe): Result {
  const { nativeRouting } = cluster.layout;
  const to = address
    ? [...cluster.agents.values()].find(({ pod }) => pod.addresses.includes(address))?.pod.node
    : undefined;
  const general = nativeRouting || firstOf(faults, (fault) => fault.lacksRoute?.(node, to ?? ''));
  const prefix = general ? '0.0.0.0/0' : `${address}/${familyOf(address) === 'IPv4' ? 32 : 128}`;
  const inspection = {
    forwards: { IPv4: true, IPv6: true },
    bridgeNetfilter: !nativeRouting,
    conntrack: { count: 100, max: 131_072, drops: 0, insertFailed: 0 },
    route: to ? { prefix, device: 'net0', deviceIsBridge: to === node && !nativeRouting } : undefined,
    ...firstOf(faults, (fault) => fault.kernel?.(node)),
  };
  return { ending: 'answered', more: { inspection } };
}

function runPath(network: Network, from: Place, probe: EchoProbe | ConnectProbe): Result {
  const { machines, agents } = network.cluster;
  const onHost = machines.get(probe.peer)?.address === probe.address;
  const kubelet = onHost && probe.port === PORTS.kubelet;
  const to: Place = { node: probe.peer, network: onHost ? 'host' : 'pod', role: kubelet ? 'kubelet' : 'agent' };
  const peer = agents.get(agentId(to));
  const exists = onHost || peer?.pod.addresses.includes(probe.address);
  const transport = probe.kind === 'echo' ? probe.transport : 'tcp';
  const passes = (bytes?: number): boolean =>
    roundTrip(network, from, to, transport, probe.port, { bytes, family: familyOf(probe.address) });
  const { bytes, findsLimit } = probe.kind === 'echo' ? probe : { bytes: undefined, findsLimit: false };
  if (!exists || !passes(findsLimit ? undefined : bytes)) return { ending: 'timeout' };
  if (findsLimit) {
    let largestBytes = bytes ?? 0;
    while (largestBytes > 0 && !passes(largestBytes) && !passes(largestBytes)) largestBytes--;
    return { ending: 'answered', more: { largestBytes } };
  }
  if (kubelet) return { ending: 'answered' };
  if (probe.port !== PORTS.echo || !peer || peer.process === 'stopped') return { ending: 'refused' };
  const seenAs =
    transport === 'udp' && !onHost && firstOf(network.faults, (fault) => fault.seenAs?.(from.node, to.node));
  if (seenAs && peer.process !== 'paused') return { ending: 'answered', more: { seenAs } };
  // A paused process's kernel still completes a handshake.
  return { ending: peer.process === 'paused' && probe.kind === 'echo' ? 'timeout' : 'answered' };
}

function runOnce(network: Network, probe: AgentProbe): Result {
  const from: Place = { node: probe.node, network: probe.network, role: 'agent' };
  switch (probe.kind) {
    case 'dns':
      return runDns(network, from, probe);
    case 'target':
      return runTarget(network, from, probe);
    case 'host':
      return runHost(network, from, probe);
    case 'inspect':
      return inspect(network, probe);
    case 'health':
      return askProxy(network, probe.node);
    case 'reload':
      return askReload(network, probe.node);
    case 'reach':
      return runReach(network, from, probe);
    case 'echo':
      return runPath(network, from, probe);
    case 'connect':
      if (probe.target === 'api' || probe.target === 'own-service') return connectToService(network, from, probe);
      return connectToReplica(network, from, probe) ?? runPath(network, from, probe);
  }
}

export function runProbe(network: Network, probe: AgentProbe): Result {
  const runs = runsOf(probe);
  network.delayMs = 0;
  if (!runs) return { ...runOnce(network, probe), delayMs: network.delayMs };
  const all = Array.from({ length: runs }, () => runOnce(network, probe));
  const answered = all.filter(({ ending }) => ending === 'answered');
  const typical = answered.find(({ more }) => more?.replySource) ?? answered[0] ?? all[0] ?? { ending: 'timeout' };
  return {
    ...typical,
    delayMs: network.delayMs / runs,
    more: { ...typical.more, burst: { runs, lost: runs - answered.length } },
  };
}

export function dialKubelet(network: Network, node: string): Result {
  const { machines, layout } = network.cluster;
  const own = machines.get(node)?.address;
  const failed = (error: string): Result => ({
    ending: 'dial-error',
    detail: `Get "https://${node}:${PORTS.kubelet}/containerLogs/whydns/agent": ${error}`,
  });
  const reply = layout.dialsByAddress ? [own] : askUpstream(network, API_SERVER, `${node}.${SEARCH_DOMAIN}`);
  if (reply === 'silence') return { ending: 'timeout' };
  if (!Array.isArray(reply) || reply.length === 0) {
    const why = reply === 'servfail' || reply === 'refused' ? 'server misbehaving' : 'no such host';
    return failed(`dial tcp: lookup ${node} on ${UPSTREAM}:53: ${why}`);
  }
  if (reply[0] !== own) return failed(`dial tcp ${reply[0]}:${PORTS.kubelet}: connect: connection refused`);
  const kubelet: Place = { node, network: 'host', role: 'kubelet' };
  return { ending: roundTrip(network, API_SERVER, kubelet, 'tcp', PORTS.kubelet) ? 'answered' : 'timeout' };
}

export function readLease({ cluster }: Network, node: string): Result {
  const runningAt = cluster.machines.get(node)?.downSince ?? cluster.clock.now();
  return { ending: 'answered', detail: String(Math.floor(runningAt / LEASE_RENEWED_EVERY_MS)) };
}

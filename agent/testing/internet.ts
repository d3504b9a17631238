import { create, type MessageInitShape } from '@bufbuild/protobuf';
import dnsPacket, { type Answer, type Packet } from 'dns-packet';
import { CachePolicy, type HostProbeSchema, ProbeSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createDialer, type Endpoint } from '../basics/dialer.ts';
import type { Run } from '../probes/outcome.ts';
import { runProbe } from '../runner/run-probe.ts';
import { udpServer } from './sockets.ts';

export const HOST = 'www.example.com';
export const CACHE = '10.96.0.10';

export type Reply = Pick<Packet, 'answers' | 'authorities' | 'additionals'> & { rcode?: number; aa?: boolean };

export interface Internet {
  /** From `ADDRESS:PORT` to loopback. All else is a black hole. */
  routes: Record<string, Endpoint>;
  /** Addresses that the dialer has no route for. */
  unreachable: Set<string>;
  /** Every `ADDRESS:PORT` that a socket was asked for. */
  dialled: string[];
  /** Starts a name server, which is silent where `answer` gives nothing. Returns its log of `NAME TYPE [rd]`. */
  dns(address: string, answer: (name: string, type: string) => Reply | undefined): Promise<string[]>;
  probe(spec?: MessageInitShape<typeof HostProbeSchema>, timeoutMs?: number): Promise<Run>;
}

export function record(name: string, type: string, data: unknown, ttl = 300): Answer {
  return { name, type, data, ttl } as Answer;
}

export function soa(zone: string, mname = `ns.${zone}`): Answer {
  return record(zone, 'SOA', { mname, rname: `admin.${zone}`, minimum: 60 });
}

/** Staged addresses, none of which is ever really dialled. */
export function stageInternet(): Internet {
  const routes: Internet['routes'] = {};
  const unreachable = new Set<string>();
  const dialled: string[] = [];
  const dialer = createDialer({
    local: (asked) => asked,
    remote({ address, port }) {
      dialled.push(`${address}:${port}`);
      if (unreachable.has(address)) throw Object.assign(new Error('no route'), { code: 'ENETUNREACH' });
      return routes[`${address}:${port}`];
    },
  });
  return {
    routes,
    unreachable,
    dialled,
    async dns(address, answer) {
      const log: string[] = [];
      routes[`${address}:53`] = await udpServer((bytes) => {
        const { id, questions = [], flag_rd } = dnsPacket.decode(bytes);
        return questions.flatMap(({ name, type }) => {
          log.push(`${name} ${type}${flag_rd ? ' rd' : ''}`);
          const reply = answer(name, type);
          const flags = (reply?.rcode ?? 0) | (reply?.aa ? dnsPacket.AUTHORITATIVE_ANSWER : 0);
          return reply ? [dnsPacket.encode({ ...reply, type: 'response', id, questions, flags })] : [];
        });
      });
      return log;
    },
    probe(spec, timeoutMs = 20_000) {
      const value = { name: HOST, stepTimeoutMs: 5000, cachePolicy: CachePolicy.ALWAYS, ...spec };
      const probe = { address: CACHE, port: 53, timeoutMs, kind: { case: 'host', value } };
      return runProbe(create(ProbeSchema, probe as MessageInitShape<typeof ProbeSchema>), dialer);
    },
  };
}

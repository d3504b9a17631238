// Does one server answer one DNS question, and rightly?
import { agentId, type Origin } from '../cluster/origin.ts';
import {
  type DnsProbe,
  type DnsServer,
  familyMark,
  hasRandomLabel,
  idOf,
  type Question,
  type Transport,
} from '../probes/probe.ts';
import { asker, server } from '../probes/words.ts';
import { relayedTimeout, sameAddress, TRANSPORTS } from './common.ts';
import { judgeAnswer } from './dns-answer.ts';
import { DNS_AREAS, LEAVES_CLUSTER, SOCKET_STYLES } from './dns-purposes.ts';
import { judgeDelivery } from './faults.ts';
import type { Kind } from './kind.ts';

// Joining the words anew for each run would cost more than counting the run.
const CHECKS = new Map(Object.keys(LEAVES_CLUSTER).map((purpose) => [purpose, `dns-${purpose}`]));

const sameTexts = (a?: string[], b?: string[]): boolean => a === b || a?.join() === b?.join();

export function dnsProbe(
  { node, network }: Origin,
  server: DnsServer,
  question: Question,
  transport: Transport = 'udp',
): DnsProbe {
  const { role, address } = server;
  const via = role === 'nameserver' ? role : role === 'service' ? `${role}${familyMark(address)}` : address;
  const { purpose, type, name, slot } = question;
  const id = idOf(agentId({ node, network }), 'dns', transport, via, purpose, type, slot ? `${name} ${slot}` : name);
  return { kind: 'dns', id, node, network, server, transport, ...question };
}

export const dns: Kind<DnsProbe> = {
  runsOn: 'agent',
  pacedBy: 'agent',
  isLookup: true,
  wire: {
    destination: (probe) => probe.server,
    encode(probe) {
      const [name = probe.name, ...fallbackNames] = probe.candidates ?? [];
      const value = {
        transport: TRANSPORTS[probe.transport],
        name,
        fallbackNames,
        type: probe.type,
        randomLabel: hasRandomLabel(probe),
        socket: SOCKET_STYLES[probe.purpose],
        slot: probe.slot,
      };
      return { case: 'dns', value };
    },
  },
  level: ({ runs, purpose }) => (runs === undefined && SOCKET_STYLES[purpose] === undefined ? 0 : 1),

  judge: (probe, outcome) =>
    judgeDelivery(outcome) ?? (outcome.answer ? judgeAnswer(probe, outcome.answer) : 'malformed'),
  sameTarget: (a, b) =>
    sameAddress(a.server, b.server) &&
    a.changedAt === b.changedAt &&
    sameTexts(a.expected, b.expected) &&
    sameTexts(a.candidates, b.candidates),
  hasLargeSamples: false,
  withoutSecrets: (probe) => probe,

  load: ({ purpose }) => (purpose === 'host' ? 'hosts' : LEAVES_CLUSTER[purpose] ? 'upstream' : 'cluster'),
  sharedAddress: () => undefined,
  leavesCluster: ({ purpose }) => LEAVES_CLUSTER[purpose],
  timeoutMs: (probe, settings) =>
    LEAVES_CLUSTER[probe.purpose] && probe.purpose !== 'egress' ? relayedTimeout(probe, settings) : settings.timeoutMs,
  // If a repeat could overtake a lost query, the quick replies would be counted first and hide the loss.
  mayOverlap: ({ purpose }) => purpose !== 'outside-loss',
  bursts: {
    runs: 50,
    runsPerQuery: 1,
    isWatched: ({ transport, purpose }) =>
      transport === 'udp' && (purpose === 'cluster' || purpose === 'paired' || purpose === 'from-host'),
  },

  describe(probe) {
    const name = hasRandomLabel(probe) ? `a random name under ${probe.name}` : probe.name;
    const style = SOCKET_STYLES[probe.purpose] === undefined ? '' : `, ${probe.purpose}`;
    const how = `${probe.type}, ${probe.transport.toUpperCase()}${style}`;
    return `${name} (${how}) from ${asker(probe)} via ${server(probe.server)}`;
  },
  check: ({ purpose }) => CHECKS.get(purpose),
  areas: DNS_AREAS,
};

import { distinct } from '../../basics/collections.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { burstOf } from '../../kinds/traits.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { judgeNodes } from '../by-node.ts';
import { awaited, type Cause, present, type Verdict } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { routeBetween } from '../inspection.ts';
import { lostOnTheWayToReplicas } from '../travel.ts';
import { type Check, canRun, type Failure, unanswered, type View } from '../view.ts';

const NODES_EXAMINED = 12;
const FRESH_FOR_ROUNDS = 3;

const fixFor = (where: string): string =>
  `Run on ${where}: modprobe br_netfilter; sysctl -w net.bridge.bridge-nf-call-iptables=1 net.bridge.bridge-nf-call-ip6tables=1. Make both last, in /etc/modules-load.d and /etc/sysctl.d.`;

/** A connected socket never sees a reply from the wrong address. An unconnected one does. */
function replySource(view: View, { probe }: Failure<DnsProbe>): { check: Check; source?: string } {
  const { question, replicas } = view.topology.dns;
  const burst = question && burstOf(dnsProbe(probe, probe.server, { ...question, purpose: 'unconnected' }));
  if (!burst || !canRun(burst, view.topology)) return { check: 'untested' };
  const last = view.peek(burst)?.samples.at(-1);
  const ageRounds = (view.now - (last?.at ?? 0)) / view.settings.roundMs;
  const source = replicas.find(
    ({ node, address }) => node === probe.node && address === last?.more?.replySource,
  )?.address;
  if (source || ageRounds > FRESH_FOR_ROUNDS - 1) view.look(burst);
  return { source, check: ageRounds > FRESH_FOR_ROUNDS + 1 ? 'unknown' : source ? 'works' : 'fails' };
}

/** With no replica beside them DNS shows nothing, though other Services fail. The odd setting has to speak. */
function bySetting(view: View): { nodes: string[]; unknown: boolean } {
  const readings = view.planned('inspect');
  const having = (on: boolean): string[] =>
    readings
      .filter(
        ({ probe, samples }) =>
          samples.at(-1)?.more?.inspection?.bridgeNetfilter === on && canRun(probe, view.topology),
      )
      .map(({ probe }) => probe.node);
  const off = having(false);
  // A cluster that does without it, as with eBPF, does so on all nodes.
  if (off.length === 0 || off.length > having(true).length) return { nodes: [], unknown: false };
  const isNew = (node: string): boolean =>
    !view.sweep && view.now - (view.topology.nodes.get(node)?.readySince ?? 0) < view.settings.nodeGraceMs;
  const routes = off
    .filter((node) => !isNew(node))
    .slice(0, NODES_EXAMINED)
    .map((node) => ({ node, reading: routeBetween(view, node, node, 0) }));
  return {
    nodes: routes
      .filter(({ reading }) => typeof reading !== 'string' && reading.route?.deviceIsBridge)
      .map(({ node }) => node),
    unknown: routes.some(({ reading }) => reading === 'unknown'),
  };
}

export const bridgeNetfilterOff: Cause = {
  code: 'bridge-netfilter-off',
  holdRounds: 1,
  diagnose(view): Verdict[] {
    const { serviceServer, replicas } = view.topology.dns;
    const odd = view.topology.family === 'IPv4' ? bySetting(view) : { nodes: [], unknown: false };
    const setting =
      odd.nodes.length > 0
        ? `net.bridge.bridge-nf-call-iptables is off on ${describeNodes(view, odd.nodes)}, whose pods share a bridge; most nodes have it on`
        : undefined;
    const verdicts = judgeNodes({
      suspects: unanswered(view, 'cluster').filter(
        ({ probe }) =>
          probe.transport === 'udp' &&
          probe.server.address === serviceServer?.address &&
          replicas.some(({ node }) => node === probe.node),
      ),
      test: (failure) => replySource(view, failure),
      claims: (nodes) => lostOnTheWayToReplicas(view, nodes).filter(({ probe }) => probe.network === 'pod'),
      statement: (nodes, proofs) => ({
        severity: 'critical',
        summary: `On ${describeNodes(view, nodes)}, bridged packets bypass iptables, so pods get no reply from a Service whose backend is on the same node.`,
        evidence: distinct([
          ...proofs.map(
            ({ failure, source }) =>
              `on ${failure.probe.node}, queries to ${serviceServer?.address} are answered from ${source}, the replica's own address`,
          ),
          setting,
        ]),
        fix: fixFor(describeNodes(view, nodes)),
      }),
    });
    const seen = verdicts.find((verdict) => verdict.state === 'present');
    if (seen)
      return verdicts.map((each) =>
        each === seen ? { ...seen, nodes: distinct([...(seen.nodes ?? []), ...odd.nodes]).sort() } : each,
      );
    if (!setting) return odd.unknown ? [...verdicts, awaited()] : verdicts;
    const where = describeNodes(view, odd.nodes);
    const summary = `On ${where}, bridged packets bypass iptables, so pods are likely to get no reply from a Service whose backend is on the same node.`;
    return [
      ...verdicts,
      present([], { severity: 'warning', nodes: odd.nodes.sort(), summary, evidence: [setting], fix: fixFor(where) }),
    ];
  },
};

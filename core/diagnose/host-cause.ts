// Makes a cause of a link: one finding for each host whose chain breaks there first.

import { addTo, distinct } from '../basics/collections.ts';
import { count, list } from '../basics/words.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import type { Statement } from '../cluster/statement.ts';
import { contextLines, describeRcode, objectsOf } from '../ingress/describe.ts';
import type { Break, Link } from '../ingress/link.ts';
import { inspect } from '../ingress/links/inspect.ts';
import { connectProbe } from '../kinds/connect.ts';
import { dnsProbe } from '../kinds/dns.ts';
import { recordsOf } from '../probes/answer.ts';
import type { HostProbe, Probe } from '../probes/probe.ts';
import { refusalOf } from '../probes/server-guard.ts';
import { nameserverOf } from '../topology/cluster-dns.ts';
import { memberAt } from '../topology/topology.ts';
import { type Cause, pending, present, type Verdict } from './cause.ts';
import { type Failure, failuresOf, type View } from './view.ts';

// However many hosts fail in one way, the node is asked about this many.
const HOSTS_FOLLOWED_UP = 10;

export function hostStatement(host: HostInfo, { summary, evidence, fix, cachedForMs }: Break): Statement {
  return {
    severity: 'warning',
    subject: host.name,
    names: [host.name],
    tenant: { namespace: host.namespace || undefined, objects: objectsOf(host) },
    summary,
    evidence: [...evidence, ...contextLines(host)],
    fix,
    cachedForMs,
  };
}

/** The node's own view, as a line of evidence. `waiting` while it has been asked and has not answered. */
export function askNode(
  view: View,
  probe: HostProbe,
  question: Break['askNode'],
): { line?: string; waiting?: boolean } {
  const node = memberAt(view.topology, probe.node, 'host');
  if (!question || !node?.reporting || !node.resolver) return {};
  // The address is a pod agent's word, and must not turn the node against itself.
  if (question !== 'resolve' && refusalOf(question.connect, [])) return {};
  const server = nameserverOf(node.resolver);
  const probes: Probe[] =
    question === 'resolve'
      ? (['A', 'AAAA'] as const).map((type) => dnsProbe(node, server, { purpose: 'host', name: probe.host.name, type }))
      : [
          connectProbe(
            node,
            { node: question.connect, network: 'host', address: question.connect, port: 80 },
            'ingress',
          ),
        ];
  const samples = distinct(probes.map((each) => view.look(each)?.samples.at(-1)));
  const [first] = samples;
  if (!first || samples.length < probes.length) return { waiting: true };
  if (question !== 'resolve') {
    const verdict = first.fault
      ? 'cannot connect there either'
      : "connects there, so the port is open, and it is the pods' way that fails";
    return { line: `the node ${probe.node} itself ${verdict}` };
  }
  const addresses = samples.flatMap(({ answer }) => [...recordsOf(answer, 'A'), ...recordsOf(answer, 'AAAA')]);
  const otherwise = first.answer
    ? first.answer.rcode
      ? describeRcode(first.answer.rcode)
      : 'no address'
    : 'no answer';
  return { line: `as the node ${probe.node} resolves it: ${list(addresses) || otherwise}` };
}

function breaksAt(code: string, probe: HostProbe, { host }: Failure['series']['samples'][number]): Break | undefined {
  const broken = host && inspect(probe, host).broken;
  return broken?.code === code ? broken : undefined;
}

function judgeHost(view: View, code: string, failure: Failure<HostProbe>, broken: Break, followUp: boolean): Verdict {
  const { probe, series } = failure;
  const before = series.samples.at(-2);
  const { line, waiting } = followUp ? askNode(view, probe, broken.askNode) : {};
  if (!failure.confirmed || !before || !breaksAt(code, probe, before) || waiting) return pending([failure]);
  return present([failure], hostStatement(probe.host, { ...broken, evidence: distinct([...broken.evidence, line]) }));
}

/** The hosts that pass with a remark, by its code. Every link asks, so the hosts are walked once for all. */
function remarkedHosts(view: View): Map<string, { host: HostInfo; broken: Break }[]> {
  const planned = view.planned('host');
  function make(): ReturnType<typeof remarkedHosts> {
    const byCode: ReturnType<typeof remarkedHosts> = new Map();
    for (const { probe, samples } of planned) {
      const last = samples.at(-1);
      const broken = last?.host && !last.fault ? inspect(probe, last.host).broken : undefined;
      if (broken?.info) addTo(byCode, broken.code, { host: probe.host, broken });
    }
    return byCode;
  }
  return view.shared.one({ key: 'remarked hosts', inputs: [planned], make });
}

/** A remark often holds for all of a controller's hosts, so they share one finding. */
function remarks(view: View, code: string): Verdict[] {
  const remarked = remarkedHosts(view).get(code) ?? [];
  const [first] = remarked;
  if (!first) return [];
  const statement = hostStatement(first.host, first.broken);
  const oneNamespace = remarked.every(({ host }) => host.namespace === first.host.namespace);
  return [
    present([], {
      ...statement,
      severity: 'info',
      subject: 'harmless',
      names: remarked.map(({ host }) => host.name).sort(),
      tenant: oneNamespace ? statement.tenant : {},
      summary:
        statement.summary +
        (remarked.length > 1 ? ` The same goes for ${count(remarked.length - 1, 'more host')}.` : ''),
    }),
  ];
}

export function hostCause({ code }: Link): Cause {
  return {
    code,
    // A host has had its grace period by now.
    holdRounds: 0,
    diagnose(view) {
      const broken = failuresOf(view, 'host').flatMap((failure) => {
        const found = failure.last.fault === 'broken-link' && breaksAt(code, failure.probe, failure.last);
        return found && !found.info ? [{ failure, found }] : [];
      });
      return [
        ...broken.map(({ failure, found }, index) => judgeHost(view, code, failure, found, index < HOSTS_FOLLOWED_UP)),
        ...remarks(view, code),
      ];
    },
  };
}

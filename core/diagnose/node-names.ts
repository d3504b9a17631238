// What is known of each node's name, from the hosts' resolver and from the API server's own errors.

import { distinct, memoized } from '../basics/collections.ts';
import { addressType, isIpAddress, isLoopback } from '../basics/names.ts';
import type { NodeInfo } from '../cluster/inventory.ts';
import type { Sample } from '../evidence/series.ts';
import { kubeletDialProbe } from '../kinds/kubelet-dial.ts';
import { type DnsAnswer, recordsOf } from '../probes/answer.ts';
import { isUnresolved } from '../probes/fault.ts';
import type { DnsProbe } from '../probes/probe.ts';
import { lookUpHostsFile } from '../resolvers/hosts-file.ts';
import { dialPodOf, memberAt, ownsAddress } from '../topology/topology.ts';
import { dnsFailures, type Failure, failuresOf, plannedDns, type SeriesOf, type View } from './view.ts';

export interface NodeName {
  node: NodeInfo;
  probe?: DnsProbe;
  /** As another host resolves it. Unset while it has given no answer. */
  addresses?: string[];
  /** When that answer was asked for. */
  seenAt?: number;
  samples: Sample[];
  /** The unclaimed failures of that lookup, and of the API server's call to the kubelet. */
  lookup?: Failure;
  dial?: Failure;
}

// Bounds the API calls where no node's name resolves.
const MAX_DIALS_ASKED_FOR = 8;

/** The first of the latest runs that all gave the same answer. */
function sameSince(samples: Sample[], type: string): number | undefined {
  const gists = samples.map(({ fault, answer }) => fault ?? recordsOf(answer, type).sort().join());
  return samples[gists.findLastIndex((gist) => gist !== gists.at(-1)) + 1]?.at;
}

function nodeName(view: View, node: NodeInfo, series: SeriesOf<DnsProbe> | undefined): NodeName {
  const { probe, samples = [] } = series ?? {};
  const last = samples.at(-1);
  const hostsFile = memberAt(view.topology, probe?.node, 'host')?.state?.facts.hostsFile ?? '';
  const listed = lookUpHostsFile(hostsFile, probe?.name ?? '').filter(
    (address) => !isLoopback(address) && addressType(address) === probe?.type,
  );
  const resolved = probe && last && !last.fault ? recordsOf(last.answer, probe.type) : undefined;
  return { node, probe, addresses: listed.length > 0 ? listed : resolved, seenAt: last?.at, samples };
}

const byOwner = memoized((all: SeriesOf<DnsProbe>[]) => new Map(all.map((each) => [each.probe.owner, each])));
// A probe is made anew when its node or its asker changes, and an answer is kept until it does.
const soundAnswers = new WeakMap<DnsProbe, DnsAnswer>();

/** The nodes whose name gave no address, or another node's. */
function misnamed(view: View): string[] {
  return plannedDns(view, 'node-name').flatMap((series) => {
    const { probe } = series;
    const answer = series.samples.at(-1)?.answer;
    const node = answer && soundAnswers.get(probe) !== answer && view.topology.nodes.get(probe.owner ?? '');
    if (!node) return [];
    const { addresses = [] } = nodeName(view, node, series);
    if (addresses.length === 0 || !addresses.every((address) => ownsAddress(node, address))) return node.name;
    soundAnswers.set(probe, answer);
    return [];
  });
}

/** The nodes whose lookup or call fails, and those in `also`. */
function failingNodeNames(view: View, also: string[] = []): NodeName[] {
  const lookups = new Map(dnsFailures(view, 'node-name').map((failure) => [failure.probe.owner, failure]));
  const dials = new Map(failuresOf(view, 'kubelet-dial').map((failure) => [failure.probe.node, failure]));
  return distinct([...lookups.keys(), ...dials.keys(), ...also])
    .sort()
    .flatMap((name) => {
      const node = view.topology.nodes.get(name);
      const series = node && byOwner(plannedDns(view, 'node-name')).get(name);
      return node ? [{ ...nodeName(view, node, series), lookup: lookups.get(name), dial: dials.get(name) }] : [];
    });
}

/** All nodes but those whose name is known to be sound, or not yet known. */
export function nodeNames(view: View, also: string[] = []): NodeName[] {
  const odd = view.shared.one({ key: 'misnamed', inputs: [], make: () => misnamed(view) });
  return failingNodeNames(view, [...odd, ...also]);
}

/** The name in Go's "dial tcp: lookup NAME on SERVER: …". */
export function nameNotFound(dial: Failure | undefined): string | undefined {
  return /\blookup ([^\s:]+)/.exec(dial?.last.detail ?? '')?.[1]?.toLowerCase();
}

/** The address in Go's "dial tcp ADDRESS:PORT: …". */
export function addressDialled(dial: Failure | undefined): string | undefined {
  const address = /\bdial tcp \[?([0-9a-f.:]+?)\]?:\d+:/i.exec(dial?.last.detail ?? '')?.[1];
  return address !== undefined && isIpAddress(address) ? address : undefined;
}

/** Those whose kubelet the API server has reached since their name went wrong. Asks for a call to the rest. */
export function reachedAllTheSame<Name extends NodeName>(view: View, flawed: Name[]): Name[] {
  let asked = 0;
  return flawed.filter(({ node, probe, samples }) => {
    const pod = dialPodOf(view.topology, node.name);
    if (pod === undefined) return false;
    const dial = kubeletDialProbe(node.name, pod);
    const { failures = 0, lastOkAt } = view.peek(dial) ?? {};
    // A call that has never had a result, as where it is denied, is left to its turn.
    if (failures > 0 || lastOkAt === undefined) return false;
    // A sweep's runs are all of one moment.
    if (view.sweep || lastOkAt >= (sameSince(samples, probe?.type ?? '') ?? 0)) return true;
    if (asked++ < MAX_DIALS_ASKED_FOR) view.look(dial);
    return false;
  });
}

/** The node-name lookups that get no answer and match, with the API server's calls that fail along with them. */
export function stalledNodeNames(view: View, matches: (probe: DnsProbe) => boolean): Failure[] {
  const unanswered = (lookup: Failure | undefined): boolean => isUnresolved(lookup?.last.fault);
  const stalls = ({ last }: Failure): boolean =>
    last.fault === 'timeout' || /\blookup .*(timeout|misbehaving|refused)/.test(last.detail ?? '');
  return failingNodeNames(view).flatMap(({ probe, lookup, dial }) => {
    if (!probe || !matches(probe)) return [];
    // The two are probed at different moments, so whichever fails first asks for the other.
    if (dial) view.look(probe);
    const dialStalls = dial && (stalls(dial) || (unanswered(lookup) && nameNotFound(dial)));
    return [...(lookup && unanswered(lookup) ? [lookup] : []), ...(dial && dialStalls ? [dial] : [])];
  });
}

// What is known of each node's name, from the hosts' resolver and from the API server's own errors.
import { distinct, least, memoized } from '../../basics/collections.ts';
import { addressType, isIpAddress, isLoopback } from '../../basics/names.ts';
import type { NodeInfo } from '../../cluster/inventory.ts';
import type { Sample } from '../../evidence/series.ts';
import { type DnsAnswer, type DnsProbe, isUnresolved, kubeletDialProbe, recordsOf } from '../../kinds/index.ts';
import { lookUpHostsFile } from '../../resolvers/hosts-file.ts';
import { dialPodOf, memberAt, ownsAddress } from '../../topology/topology.ts';
import { dnsFailures, failuresOf } from '../base/failures.ts';
import { type Reading, UNKNOWN } from '../base/reading.ts';
import { ask, type Failure, LEDGER, peek, planned, type Scene, SERIES, type SeriesOf } from '../base/scene.ts';

export interface NodeName {
  node: NodeInfo;
  probe?: DnsProbe;
  /** As another host resolves it. Unset while it has given no answer. */
  addresses?: string[];
  [SERIES]?: SeriesOf<DnsProbe>;
  /** The unclaimed failures of that lookup, and of the API server's call to the kubelet. */
  lookup?: Failure;
  dial?: Failure;
}

// Bounds the API calls where no node's name resolves.
const MAX_DIALS_ASKED_FOR = 8;
const MAX_MISSING_NAMES_ASKED_FOR = 3;
// A call may have its turn this long before the lookup that shows the same fault.
const ONSET_ROUNDS = 3;

/** The first of the latest runs that all gave the same answer. */
function sameSince(samples: Sample[], type: string): number | undefined {
  const gists = samples.map(({ fault, answer }) => fault ?? recordsOf(answer, type).sort().join());
  return samples[gists.findLastIndex((gist) => gist !== gists.at(-1)) + 1]?.at;
}

function nodeName(scene: Scene, node: NodeInfo, series: SeriesOf<DnsProbe> | undefined): NodeName {
  const { probe, samples = [] } = series ?? {};
  const last = samples.at(-1);
  const hostsFile = memberAt(scene.topology, probe?.node, 'host')?.state?.facts.hostsFile ?? '';
  const listed = lookUpHostsFile(hostsFile, probe?.name ?? '').filter(
    (address) => !isLoopback(address) && addressType(address) === probe?.type,
  );
  const resolved = probe && last && !last.fault ? recordsOf(last.answer, probe.type) : undefined;
  return { node, probe, addresses: listed.length > 0 ? listed : resolved, [SERIES]: series };
}

const byOwner = memoized((all: SeriesOf<DnsProbe>[]) => new Map(all.map((each) => [each.probe.owner, each])));
// A probe object is replaced when its node or its asker changes, so an answer that was sound for it stays sound.
const soundAnswers = new WeakMap<DnsProbe, DnsAnswer>();

/** The nodes whose name gave no address, or another node's. */
function misnamed(scene: Scene): string[] {
  return planned(scene, 'dns node-name').flatMap((series) => {
    const { probe } = series;
    const answer = series.samples.at(-1)?.answer;
    const node = answer && soundAnswers.get(probe) !== answer && scene.topology.nodes.get(probe.owner ?? '');
    if (!node) return [];
    const { addresses = [] } = nodeName(scene, node, series);
    if (addresses.length === 0 || !addresses.every((address) => ownsAddress(node, address))) return node.name;
    soundAnswers.set(probe, answer);
    return [];
  });
}

/** The nodes whose lookup or call fails, and those in `also`. */
function failingNodeNames(scene: Scene, also: string[] = []): NodeName[] {
  const lookups = new Map(dnsFailures(scene, 'node-name').map((failure) => [failure.probe.owner, failure]));
  const dials = new Map(failuresOf(scene, 'kubelet-dial').map((failure) => [failure.probe.node, failure]));
  return distinct([...lookups.keys(), ...dials.keys(), ...also])
    .sort()
    .flatMap((name) => {
      const node = scene.topology.nodes.get(name);
      const series = node && byOwner(planned(scene, 'dns node-name')).get(name);
      return node ? [{ ...nodeName(scene, node, series), lookup: lookups.get(name), dial: dials.get(name) }] : [];
    });
}

/** The nodes whose name or kubelet call is in some way wrong, and those in `also`. */
export function nodeNames(scene: Scene, also: string[] = []): NodeName[] {
  const odd = scene[LEDGER].shared.one({ key: 'misnamed', inputs: [], make: () => misnamed(scene) });
  const names = failingNodeNames(scene, [...odd, ...also]);
  // The name and the call are probed at different moments, so a failing call asks for the name again.
  let notFound = 0;
  for (const { probe, dial } of names)
    if (probe && dial && (!nameNotFound(dial) || notFound++ < MAX_MISSING_NAMES_ASKED_FOR)) ask(scene, probe);
  return names;
}

/** The API server's failing call to the kubelet. It stays unknown until the node's name has been looked up since. */
export function kubeletCall({ dial, [SERIES]: series }: NodeName): Reading {
  return dial && (series?.samples.at(-1)?.at ?? dial.since) >= dial.since ? dial : UNKNOWN;
}

/** The name in Go's "dial tcp: lookup NAME on SERVER: …". */
export function nameNotFound(dial: Failure | undefined): string | undefined {
  return /\blookup ([^\s:]+)/.exec(dial?.detail ?? '')?.[1]?.toLowerCase();
}

/** The address in Go's "dial tcp ADDRESS:PORT: …". */
export function addressDialled(dial: Failure | undefined): string | undefined {
  const address = /\bdial tcp \[?([0-9a-f.:]+?)\]?:\d+:/i.exec(dial?.detail ?? '')?.[1];
  return address !== undefined && isIpAddress(address) ? address : undefined;
}

/** Those whose kubelet the API server has reached since their name went wrong. Asks for a call to the rest. */
export function reachedAllTheSame<Name extends NodeName>(scene: Scene, flawed: Name[]): Name[] {
  let asked = 0;
  return flawed.filter(({ node, probe, [SERIES]: series }) => {
    const pod = dialPodOf(scene.topology, node.name);
    if (pod === undefined) return false;
    const dial = kubeletDialProbe(node.name, pod);
    const { failures = 0, lastOkAt } = peek(scene, dial) ?? {};
    // A call that has never had a result, as where it is denied, is left to its turn.
    if (failures > 0 || lastOkAt === undefined) return false;
    // In a sweep, the call and the lookup have both just run, so their order does not matter.
    if (scene[LEDGER].sweep || lastOkAt >= (sameSince(series?.samples ?? [], probe?.type ?? '') ?? 0)) return true;
    if (asked++ < MAX_DIALS_ASKED_FOR) ask(scene, dial);
    return false;
  });
}

/** With no host to look a node's name up, only the time of its onset ties a failing call to a fault of DNS. */
function callsThatBeganWithDns(scene: Scene): Failure[] {
  const lookups = [...dnsFailures(scene, 'outside'), ...dnsFailures(scene, 'suffix')];
  if (lookups.length === 0) return [];
  const onset = least(lookups.map(({ since }) => since)) - ONSET_ROUNDS * scene.settings.roundMs;
  return failuresOf(scene, 'kubelet-dial').filter(({ since }) => since >= onset);
}

/** The node-name lookups that get no answer and match, with the API server's calls that fail along with them. */
export function stalledNodeNames(scene: Scene, matches: (probe: DnsProbe) => boolean): Failure[] {
  const unanswered = (lookup: Failure | undefined): boolean => isUnresolved(lookup?.fault);
  const stalls = ({ fault, detail }: Failure): boolean =>
    fault === 'timeout' || /\blookup .*(timeout|misbehaving|refused)/.test(detail ?? '');
  if (scene.inventory.noHostAgents) return callsThatBeganWithDns(scene).filter(stalls);
  return failingNodeNames(scene).flatMap(({ probe, lookup, dial }) => {
    if (!probe || !matches(probe)) return [];
    // The two are probed at different moments, so whichever fails first asks for the other.
    if (dial) ask(scene, probe);
    const dialStalls = dial && (stalls(dial) || (unanswered(lookup) && nameNotFound(dial)));
    return [...(lookup && unanswered(lookup) ? [lookup] : []), ...(dial && dialStalls ? [dial] : [])];
  });
}

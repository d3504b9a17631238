// Where an ingress host's chain breaks, and what its node sees of the same host.
import { addTo, distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { HostInfo } from '../../cluster/host-info.ts';
import { describeRcode } from '../../ingress/describe.ts';
import type { Break } from '../../ingress/link.ts';
import { inspect, LINKS } from '../../ingress/links/inspect.ts';
import { connectProbe, dnsProbe, type HostProbe, recordsOf } from '../../kinds/index.ts';
import { refusalOf } from '../../probes/server-guard.ts';
import { nameserverOf } from '../../topology/cluster-dns.ts';
import { memberAt } from '../../topology/topology.ts';
import { failuresOf } from '../base/failures.ts';
import { renewed } from '../base/path.ts';
import { isBad, isUnknown, type Reading, UNKNOWN, UNTESTABLE } from '../base/reading.ts';
import { type Failure, LEDGER, planned, type Scene, SERIES } from '../base/scene.ts';

export type BrokenLink = Reading & {
  failure: Failure<HostProbe>;
  broken: Break;
  /** The other names of its Certificate, whose only trouble is that this one holds the issuance up. */
  heldUp: Failure<HostProbe>[];
};

type Broken = { failure: Failure<HostProbe>; broken: Break & { code: string } };

const placeOf = ({ broken }: Broken): number => LINKS.findIndex(({ code }) => code === broken.code);

function brokenHosts(scene: Scene): Broken[] {
  return failuresOf(scene, 'host').flatMap((failure) => {
    const { probe, host, fault } = failure;
    const broken = host && fault === 'broken-link' ? inspect(probe, host).broken : undefined;
    return broken && !broken.info ? [{ failure, broken }] : [];
  });
}

/** The hosts whose chain breaks first at this link. Each reads bad once two runs in a row have broken there. */
export function brokenAt(scene: Scene, code: string): BrokenLink[] {
  const all = scene[LEDGER].shared.one({
    key: 'broken hosts',
    inputs: [scene.failures],
    make: () => brokenHosts(scene),
  });
  if (!all.some(({ broken }) => broken.code === code)) return [];
  const byName = new Map(all.map((each) => [each.failure.probe.host.name, each]));
  const heldUp = new Map<Broken, Failure<HostProbe>[]>();
  const own = all.filter((each) => {
    const blocker = each.broken.waitsFor
      ?.map((name) => byName.get(name))
      .find((it) => it && placeOf(it) < placeOf(each));
    if (blocker) addTo(heldUp, blocker, each.failure);
    return !blocker && each.broken.code === code;
  });
  return own.map((each) => {
    const { failure, broken } = each;
    const { probe } = failure;
    const before = failure[SERIES].samples.at(-2)?.host;
    const isSteady = isBad(failure) && before && inspect(probe, before).broken?.code === code;
    return {
      state: isSteady ? 'bad' : 'unknown',
      line: () => broken.summary,
      failure,
      broken,
      heldUp: heldUp.get(each) ?? [],
    };
  });
}

type Remark = { host: HostInfo; broken: Break };

/** The hosts that pass, with a remark at this link. Every link asks, so the hosts are walked once for all of them. */
export function remarksAt(scene: Scene, code: string): Remark[] {
  const hosts = planned(scene, 'host');
  function make(): Map<string, Remark[]> {
    const byCode = new Map<string, Remark[]>();
    for (const { probe, samples } of hosts) {
      const last = samples.at(-1);
      const broken = last?.host && !last.fault ? inspect(probe, last.host).broken : undefined;
      if (broken?.info) addTo(byCode, broken.code, { host: probe.host, broken });
    }
    return byCode;
  }
  return scene[LEDGER].shared.one({ key: 'remarks', inputs: [hosts], make }).get(code) ?? [];
}

/** The ingress hosts for which the pods' resolver last gave an address. */
export function resolvedHosts(scene: Scene): string[] {
  return planned(scene, 'host').flatMap(({ probe, samples }) =>
    samples.at(-1)?.host?.pod?.addresses.length ? probe.host.name : [],
  );
}

/** Can the node itself resolve the host, or connect to this address of it? */
export function fromNode(scene: Scene, probe: HostProbe, question: Break['askNode']): Reading {
  const node = memberAt(scene.topology, probe.node, 'host');
  if (!question || !node?.reporting || !node.resolver) return UNTESTABLE;
  if (question !== 'resolve') {
    const address = question.connect;
    // A pod agent supplied this address, so it could point at the node's loopback or at cloud metadata.
    if (refusalOf(address, [])) return UNTESTABLE;
    const seen = renewed(scene, connectProbe(node, { node: address, network: 'host', address, port: 80 }, 'ingress'));
    const connects = "connects there, so the port is open, and it is the pods' way that fails";
    return {
      ...seen,
      line: () => `the node ${probe.node} itself ${seen.fault ? 'cannot connect there either' : connects}`,
    };
  }
  const server = nameserverOf(node.resolver);
  const replies = (['A', 'AAAA'] as const).map((type) =>
    renewed(scene, dnsProbe(node, server, { purpose: 'host', name: probe.host.name, type })),
  );
  if (replies.some(isUnknown)) return UNKNOWN;
  const found = distinct(replies.flatMap(({ answer }) => [...recordsOf(answer, 'A'), ...recordsOf(answer, 'AAAA')]));
  const answer = replies[0]?.answer;
  const got = list(found) || (answer ? (answer.rcode ? describeRcode(answer.rcode) : 'no address') : 'no answer');
  return { state: found.length > 0 ? 'good' : 'bad', line: () => `as the node ${probe.node} resolves it: ${got}` };
}

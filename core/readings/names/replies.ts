// What DNS servers say, where that is wrong without any single probe failing.
import { list } from '../../basics/words.ts';
import { canRun } from '../../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM, type Sample } from '../../evidence/series.ts';
import { burstOf, type DnsProbe, dnsProbe, RCODE, recordsOf } from '../../kinds/index.ts';
import { upstreamQuestion } from '../../topology/questions.ts';
import type { DirectUpstreams } from '../../topology/upstreams.ts';
import { everWorked } from '../base/path.ts';
import { isGood, type Reading, UNKNOWN, UNTESTABLE } from '../base/reading.ts';
import { ask, type Failure, LEDGER, peek, planned, roundsSince, type Scene } from '../base/scene.ts';

const FRESH_FOR_ROUNDS = 3;

const isDenial = ({ answer }: Sample): boolean => answer?.rcode === RCODE.nxdomain;
const followUps = (scene: Scene, purpose: DnsProbe['purpose']) =>
  [...scene[LEDGER].index.followUps].flatMap(({ probe, samples }) =>
    probe.kind === 'dns' && probe.purpose === purpose ? { probe, samples } : [],
  );

/** Do replies come from the address that was asked? Only an unconnected socket sees a reply from another one. */
export function replySource(scene: Scene, { probe }: Failure<DnsProbe>): Reading {
  const { question, replicas } = scene.topology.dns;
  const burst = question && burstOf(dnsProbe(probe, probe.server, { ...question, purpose: 'unconnected' }));
  if (!burst || !canRun(burst, scene.topology)) return UNTESTABLE;
  const last = peek(scene, burst)?.samples.at(-1);
  const source = last?.more?.replySource;
  const isReplica = replicas.some(({ node, address }) => node === probe.node && address === source);
  const age = roundsSince(scene, last?.at ?? 0);
  if (isReplica || age > FRESH_FOR_ROUNDS - 1) ask(scene, burst);
  if (age > FRESH_FOR_ROUNDS + 1) return UNKNOWN;
  const from = isReplica ? `from ${source}, the replica's own address` : "from no replica's own address";
  return {
    state: isReplica ? 'bad' : 'good',
    line: () => `on ${probe.node}, queries to ${probe.server.address} are answered ${from}`,
  };
}

/** Whether any node's host network has ever had an answer from cluster DNS's Service address. */
export function hostsHaveReachedService(scene: Scene): boolean {
  const wasAnswered = ({ samples }: { samples: Sample[] }): boolean => samples.some(({ answer }) => answer);
  if (isGood(everWorked(scene, 'from-host'))) return true;
  return followUps(scene, 'from-host').some(wasAnswered) || planned(scene, 'dns from-host').some(wasAnswered);
}

export const twinOf = (probe: DnsProbe): DnsProbe =>
  dnsProbe(probe, probe.server, { purpose: probe.purpose, name: probe.name, type: 'A' });

/** The AAAA queries that get NXDOMAIN. The outside name need not exist, so that is bad only beside an A record. */
export function aaaaDenials(scene: Scene): (Reading & { probe: DnsProbe })[] {
  return planned(scene, 'dns aaaa-outside').flatMap(({ probe, samples }) => {
    const denials = samples.slice(samples.findLastIndex((sample) => !isDenial(sample)) + 1);
    const [first] = denials;
    if (!first) return [];
    const runsOfA = peek(scene, twinOf(probe))?.samples ?? [];
    const typeA = runsOfA.at(-1);
    const hasAddress = recordsOf(typeA?.answer, 'A').length > 0;
    if (!typeA || hasAddress || roundsSince(scene, typeA.at) > FRESH_FOR_ROUNDS) ask(scene, twinOf(probe));
    // Where upstreams disagree on a name, its AAAA query is denied and its A query answered by chance.
    const direct = planned(scene, 'dns upstream').filter((each) => each.probe.name === probe.name);
    const isDeniedAsSuch = [...direct.flatMap((each) => each.samples.slice(-1)), ...runsOfA].some(isDenial);
    if ((typeA && !hasAddress) || isDeniedAsSuch) return [];
    ask(scene, probe);
    const answered = runsOfA.filter(({ at, fault }) => at > first.at && !fault);
    const state = Math.min(denials.length, answered.length) >= FAILURES_TO_CONFIRM ? 'bad' : 'unknown';
    return { state, probe, line: () => `NXDOMAIN at least ${FAILURES_TO_CONFIRM} times in a row` };
  });
}

/** The ingress hosts that are being put to each upstream as a follow-up. */
export function hostsUnderComparison(scene: Scene): string[] {
  const names = followUps(scene, 'upstream').map(({ probe }) => probe.name);
  return names.filter((name) => scene.inventory.hosts.some((host) => host.name === name));
}

const exists = (sample: Sample): boolean | undefined =>
  sample.fault || !sample.answer ? undefined : !isDenial(sample);

/** A denial from the zone that now has the record is only a cache's memory, which has a cause of its own. */
function isRemembered({ answer }: Sample, ingressHost: Failure | undefined): boolean {
  const authority = ingressHost?.host?.authority;
  return !answer?.authoritative && !!authority?.addresses.length && answer?.authorities[0]?.name === authority.soaZone;
}

export interface Agreement extends Reading {
  name: string;
  deniedAt: string[];
}

/** Do the upstreams agree on whether a name exists? It reads bad once each has repeated its answer. */
export function agreement(scene: Scene, upstreams: DirectUpstreams, name: string, ingressHost?: Failure): Agreement {
  const sides = upstreams.servers
    .map((server) => dnsProbe(upstreams.asker, server, upstreamQuestion(name)))
    .map((probe) => ({ probe, samples: peek(scene, probe)?.samples.slice(-FAILURES_TO_CONFIRM) ?? [] }));
  const saying = (said: boolean): typeof sides =>
    sides.filter(({ samples }) =>
      samples.slice(-1).some((last) => exists(last) === said && (said || !isRemembered(last, ingressHost))),
    );
  const [known, denied] = [saying(true), saying(false)];
  const isSplit = known.length > 0 && denied.length > 0;
  const toAsk = isSplit ? sides : sides.filter(({ samples }) => ingressHost && samples.length === 0);
  for (const { probe } of toAsk) ask(scene, probe);
  const isSteady = [...known, ...denied].every(
    ({ samples }) => samples.length === FAILURES_TO_CONFIRM && new Set(samples.map(exists)).size === 1,
  );
  const [knownAt = [], deniedAt = []] = [known, denied].map((side) => side.map(({ probe }) => probe.server.address));
  return {
    state: isSplit && isSteady ? 'bad' : toAsk.length > 0 ? 'unknown' : 'good',
    name,
    deniedAt,
    line: () => `${name}: known at ${list(knownAt)}, NXDOMAIN at ${list(deniedAt)}, ${FAILURES_TO_CONFIRM} times each`,
  };
}

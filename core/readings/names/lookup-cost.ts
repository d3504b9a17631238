// Turns what the probes saw into what an application gets, by way of the resolver models.
import { median } from '../../basics/collections.ts';
import { isUnder } from '../../basics/names.ts';
import { duration } from '../../basics/words.ts';
import type { Sample } from '../../evidence/series.ts';
import { type Fault, recordsOf } from '../../kinds/index.ts';
import { type Lookup, type Oracle, type Reply, simulateLookup } from '../../resolvers/lookup.ts';
import { RESOLVERS, type ResolverName } from '../../resolvers/resolv-conf.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Failure, LAST, planned, type Scene } from '../base/scene.ts';

const OUTCOMES: Partial<Record<Fault, Reply['outcome']>> = {
  refused: 'port-unreachable',
  servfail: 'servfail',
  'dns-refused': 'refused',
  'dns-error': 'formerr',
  nodata: 'nodata',
};

const PATHS_TIMED = 200;
// Stands for whatever the real name has; the models care only that there is an address.
const SOME_ADDRESS = '192.0.2.1';

/** How names that end in `suffix` are answered; the empty suffix covers all that are not the cluster's. */
interface Behaviour {
  suffix: string;
  sample: Sample;
}

export interface Cost {
  name: string;
  under(resolver: ResolverName): Lookup;
}

function replyOf({ fault, answer, rttMs }: Sample, type: 'A' | 'AAAA'): Reply {
  if (fault === 'wrong-answer') {
    const addresses = recordsOf(answer, type);
    return { outcome: addresses.length > 0 ? 'addresses' : 'nodata', addresses, ms: rttMs };
  }
  if (fault === 'nodata' && answer?.answers.length) return { outcome: 'cname-only', ms: rttMs };
  return { outcome: fault === undefined ? 'nxdomain' : (OUTCOMES[fault] ?? 'timeout'), ms: rttMs };
}

function typicalMs(scene: Scene, purpose: 'cluster' | 'outside'): number | undefined {
  const latest = planned(scene, `dns ${purpose}`)
    .slice(0, PATHS_TIMED)
    .flatMap(({ samples }) => samples.findLast(({ fault }) => !fault) ?? []);
  return median(latest.map(({ rttMs }) => rttMs));
}

/** What a lookup of `name`, which exists, costs a pod on `node`. */
export function lookupCost(scene: Scene, node: string, name: string, odd?: Behaviour): Cost | undefined {
  const resolvConf = memberAt(scene.topology, node, 'pod')?.state?.facts.resolvConf;
  const domain = scene.topology.dns.domain ?? '';
  if (resolvConf === undefined) return undefined;
  const clusterMs = typicalMs(scene, 'cluster') ?? 0;
  const outsideMs = typicalMs(scene, 'outside') ?? clusterMs;

  const oracle: Oracle = (query) => {
    const inCluster = isUnder(query.name, domain);
    const searched = query.name === `${name}.${odd?.suffix}`;
    if (odd && (odd.suffix === '' ? !inCluster : searched)) return replyOf(odd.sample, query.type);
    const ms = inCluster ? clusterMs : outsideMs;
    if (query.name !== name) return { outcome: 'nxdomain', ms };
    return query.type === 'A' ? { outcome: 'addresses', addresses: [SOME_ADDRESS], ms } : { outcome: 'nodata', ms };
  };
  return { name, under: (resolver) => simulateLookup(resolver, resolvConf, name, oracle) };
}

export function exampleOutsideName({ settings }: Scene): string {
  return `www.${settings.outsideName ?? 'example.com'}`;
}

/** The costs of a full Service name and of an outside name, where names under `suffix` fail as this one does. */
export function usualCosts(scene: Scene, failure: Failure, suffix = ''): Cost[] {
  const odd = { suffix, sample: failure[LAST] };
  const names = [
    scene.topology.dns.question?.name,
    scene.settings.outsideName === null ? undefined : exampleOutsideName(scene),
  ];
  return names.flatMap((name) => (name && lookupCost(scene, failure.probe.node, name, odd)) || []);
}

export function failsForAll({ name, under }: Cost): boolean {
  return RESOLVERS.every((resolver) => under(resolver).foundAs !== name);
}

export function describeCost({ name, under }: Cost): string {
  const parts = RESOLVERS.map((resolver) => {
    const { result, foundAs, addresses, ms } = under(resolver);
    const who = resolver === 'go' ? 'Go' : resolver;
    if (result !== 'found') return `${who} fails after ${duration(ms)}`;
    return foundAs === name ? `${who} resolves it after ${duration(ms)}` : `${who} wrongly gets ${addresses[0]}`;
  });
  return `modelled lookup of ${name}: ${parts.join(', ')}`;
}

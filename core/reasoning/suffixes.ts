import { groupBy } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { count, list } from '../basics/words.ts';
import type { DnsProbe, Fault } from '../kinds/index.ts';
import { type Failure, isBad, read, type Scene } from '../readings/index.ts';
import { isStandalone } from '../topology/standalone.ts';
import { membersOn } from '../topology/topology.ts';

export interface FailingSuffix {
  suffix: string;
  failures: Failure<DnsProbe>[];
  /** One that is confirmed, if any is. */
  first: Failure<DnsProbe>;
}

/** The search domains under which a random label fails in this way. */
export function failingSuffixes(scene: Scene, matches: (fault: Fault) => boolean): FailingSuffix[] {
  const { domain } = scene.topology.dns;
  const bySuffix = groupBy(
    read.dnsFailures(scene, 'suffix').filter(({ fault }) => matches(fault)),
    ({ probe }) => probe.name,
  );
  // CoreDNS's autopath walks the whole list on a query under the first suffix, and so mirrors a later one's fault.
  const firstSuffix = `${scene.inventory.namespace}.svc.${domain}`;
  const mirrored = [...bySuffix].find(([suffix]) => !isUnder(suffix, domain ?? ''))?.[1];
  if (mirrored && !bySuffix.has(`svc.${domain}`)) {
    mirrored.push(...(bySuffix.get(firstSuffix) ?? []));
    bySuffix.delete(firstSuffix);
  }
  return [...bySuffix].flatMap(([suffix, failures]) => {
    const first = failures.find((each) => isBad(each) && each.probe.name === suffix) ?? failures[0];
    return first ? [{ suffix, failures, first }] : [];
  });
}

export function whoSearches(scene: Scene, suffix: string): string {
  if (isStandalone(scene.topology)) return `${suffix} is in the search list of resolv.conf`;
  const nodes = membersOn(scene.topology, 'pod').filter(({ resolver }) => resolver?.search.includes(suffix));
  const where =
    nodes.length === scene.topology.nodes.size
      ? `all ${count(nodes.length, 'node')}`
      : list(nodes.map(({ node }) => node));
  return `${suffix} is in the search list of pods on ${where}`;
}

export function dropSuffixFix({ topology }: Scene, suffix: string): string {
  if (isStandalone(topology)) return `take ${suffix} out of the search list, in resolv.conf or in what writes it`;
  return `take ${suffix} out of the search list in the file that the kubelet's resolvConf names, and restart the pods`;
}

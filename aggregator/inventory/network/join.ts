import type { NetworkFacts, NetworkSetting, NetworkWorkload } from '../../../core/cluster/network-facts.ts';
import type { Collection } from '../objects/collection.ts';
import { derive, keepIfSame } from '../objects/unchanged.ts';
import { joinWorkloads, type NetworkPodRecord } from './workloads.ts';

export interface NetworkSources {
  daemonSets: Collection<NetworkWorkload>[];
  settings: Collection<NetworkSetting>[];
  /** By namespace. */
  pods: Map<string, Collection<{ network?: NetworkPodRecord }>>;
}

/** What cannot be read is left out without a gap, since it only makes a fix less specific. */
export function createNetworkJoin({ daemonSets, settings, pods }: NetworkSources): () => NetworkFacts {
  const itemsOf = <T>(collections: Iterable<Collection<T>>): T[][] => Array.from(collections, (each) => each.items());
  const join = derive((..._changes: unknown[]): NetworkFacts => {
    const records = itemsOf(pods.values()).flatMap((items) => items.flatMap(({ network }) => network ?? []));
    const readable = [...pods].flatMap(([namespace, each]) => (each.state().listed ? namespace : []));
    return {
      workloads: joinWorkloads(itemsOf(daemonSets).flat(), records, readable),
      settings: itemsOf(settings).flat(),
    };
  }, keepIfSame);
  const all: Collection<unknown>[] = [...daemonSets, ...settings, ...pods.values()];
  return () => join(...itemsOf(all), ...all.map((each) => each.state().listed));
}

// Ordinary events can cut a node off for a while. The verdict on such an outage is true, but the outage ends by itself.
import type { NetworkWorkload } from '../cluster/network-facts.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { isStartingOn, networkOf } from '../topology/network.ts';
import type { Conclusion } from './engine.ts';

export interface Upheavals {
  /** Takes each snapshot, since a pod can be Ready before its traffic flows. */
  follow(snapshot: Snapshot): void;
  /** Whether such an event has touched at least half of the blamed nodes lately. */
  mayExplain(conclusion: Conclusion, snapshot: Snapshot): boolean;
}

const LATELY_ROUNDS = 4;

const latelyFrom = ({ now, settings }: Snapshot): number => now - LATELY_ROUNDS * settings.roundMs;

/** The nodes whose host network was away and is back, as after a freeze or a reboot. One lost echo may be chance. */
function backFromAway(snapshot: Snapshot): string[] {
  const from = latelyFrom(snapshot);
  const paths = new Map<string, number>();
  for (const { probe, failures, lastFailedAt = 0 } of snapshot.index.troubled)
    if (failures === 0 && lastFailedAt > from && probe.kind === 'echo' && probe.network === 'host')
      for (const node of [probe.node, probe.peer]) paths.set(node, (paths.get(node) ?? 0) + 1);
  return [...paths].flatMap(([node, count]) => (count > 1 ? node : []));
}

/** The nodes whose pod agent is new, or has fallen silent beside its host agent, as when its sandbox is replaced. */
function changingAgents(snapshot: Snapshot): string[] {
  const { agents, inventory, startedAt } = snapshot;
  const from = Math.max(startedAt, latelyFrom(snapshot));
  const heard = new Set(
    agents.filter(({ network, reporting }) => network === 'host' && reporting).map(({ node }) => node),
  );
  return [
    ...inventory.agentPods.filter(({ network, createdAt }) => network === 'pod' && createdAt > from),
    ...agents.filter(({ node, network, reporting }) => network === 'pod' && !reporting && heard.has(node)),
  ].map(({ node }) => node);
}

/** Those that have joined while whydns watched. In a new cluster every node is young, which explains nothing. */
function newNodes({ inventory, now, startedAt, settings }: Snapshot): string[] {
  const from = Math.max(startedAt, now - settings.nodeGraceMs);
  return inventory.nodes.filter(({ readySince }) => readySince > from).map(({ name }) => name);
}

export function createUpheavals(): Upheavals {
  /** The recent states of the plugin's and the proxy's pods, and when each was last seen. */
  const plugins = new Map<NetworkWorkload, number>();
  const proxies = new Map<NetworkWorkload, number>();

  function remember(states: typeof plugins, present: NetworkWorkload | undefined, snapshot: Snapshot): void {
    if (present) states.set(present, snapshot.now);
    for (const [state, at] of states) if (at < latelyFrom(snapshot)) states.delete(state);
  }

  return {
    follow(snapshot) {
      const { pluginWorkload, proxyWorkload } = networkOf(snapshot.inventory);
      remember(plugins, pluginWorkload, snapshot);
      remember(proxies, proxyWorkload, snapshot);
    },
    mayExplain({ cause, nodes = [] }, snapshot) {
      const states = [...(cause.basis === 'service-rules' ? proxies : plugins).keys()];
      const touched = new Set([...backFromAway(snapshot), ...changingAgents(snapshot), ...newNodes(snapshot)]);
      const isTouched = (node: string): boolean => touched.has(node) || states.some((each) => isStartingOn(each, node));
      return nodes.filter(isTouched).length * 2 >= nodes.length;
    },
  };
}

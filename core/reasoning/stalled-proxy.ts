// A Service proxy that has stopped leaves its old rules behind, so only the Services that change fail there.
import { distinct } from '../basics/collections.ts';
import { count, list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import {
  excused,
  type Failure,
  impossible,
  isBad,
  pending,
  read,
  type Scene,
  type Verdict,
} from '../readings/index.ts';

const QUOTED = 4;
const CHECK = "the Service proxy's health";

const nodesOf = (failures: Failure[]): string[] => distinct(failures.map(({ probe }) => probe.node)).sort();

export interface StalledProxies {
  /** The failing health probes of the proxies that have missed a change. */
  stalled: Failure[];
  /** What becomes of the other failing health probes. */
  others: Verdict[];
  evidence: Statement['evidence'];
}

export function stalledProxies(scene: Scene): StalledProxies {
  const failures = read.failuresOf(scene, 'health');
  if (failures.length === 0) return { stalled: [], others: [], evidence: [] };
  const hasProxy = read.hasProxy(scene);
  const absent = failures.filter((failure) => !hasProxy(failure));
  const down = failures.filter(hasProxy);
  // udp-flow-stale names a node whose old flows are dead, and its fix leads to the proxy too.
  const hasDeadFlows = new Set(nodesOf(read.unanswered(scene, 'long-lived')));
  // A stopped process refuses a connection or leaves it unread. One that gets no reply at all was dropped by the kernel.
  const dropped = down.filter((failure) => isBad(failure) && failure.fault === 'timeout');
  const confirmed = down.filter((failure) => isBad(failure) && failure.fault !== 'timeout');
  // Cluster DNS's rules are tested directly, and so are those of our own namespace.
  const { service: dns } = scene.topology.dns;
  const missed = (confirmed[0] ? read.missedServices(scene, confirmed) : []).filter(
    ({ namespace, name }) =>
      namespace !== scene.inventory.namespace && (namespace !== dns?.namespace || name !== dns.name),
  );
  const stalled = confirmed.filter(({ probe }) => missed.length > 0 && !hasDeadFlows.has(probe.node));
  const isStalled = new Set(stalled);
  const idle = confirmed.filter((failure) => !isStalled.has(failure));
  const names = missed.map(({ namespace, name }) => `${namespace}/${name}`);
  const changes = stalled.every(read.wasSeenHealthy)
    ? `${count(names.length, 'Service')} changed since it was last seen healthy: ${list(names)}`
    : `whydns did not see when it stopped; the Services that changed last are ${list(names)}`;
  return {
    stalled,
    others: [
      ...impossible(absent, {
        check: CHECK,
        reason: 'No proxy answers on port 10256, as where the network plugin replaces kube-proxy.',
        nodes: nodesOf(absent),
      }),
      ...pending(down.filter((failure) => !isBad(failure))),
      ...excused(dropped, {
        check: CHECK,
        reason: 'Connections to port 10256 get no reply, as when a firewall or a full conntrack table drops them.',
        nodes: nodesOf(dropped),
      }),
      ...excused(idle, {
        check: CHECK,
        reason: 'The proxy does not report itself healthy, and may miss the next change to a Service.',
        nodes: nodesOf(idle),
      }),
    ],
    evidence: [
      ...stalled.slice(0, QUOTED).map((each) => `the proxy's health port on ${each.probe.node}: ${each.line()}`),
      ...(stalled[0] ? [changes] : []),
    ],
  };
}

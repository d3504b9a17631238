// What happens in a healthy cluster. Each is staged like a fault, and plays out by itself.
import type { Network } from '../../core/cluster/inventory.ts';
import { agentId } from '../../core/cluster/origin.ts';
import { NETWORKS } from '../../core/topology/topology.ts';
import type { Cluster } from './cluster.ts';
import type { Fault, Packet } from './fault.ts';

const NOT_READY_AFTER_MS = 45_000;
const WATCH_LAG_MS = 1000;
const POD_START_MS = 4000;
const CACHE_MS = 30_000;

type At = (ms: number, change: () => void) => void;

const event = (play: (cluster: Cluster, at: At) => void): Fault => ({
  stage(cluster) {
    play(cluster, (ms, change) =>
      cluster.clock.after(ms, () => {
        change();
        cluster.changed();
      }),
    );
    return () => undefined;
  },
});

export function losePackets(count: number, matches: (packet: Packet) => boolean): Fault {
  let left = count;
  return { filter: (packet) => matches(packet) && left-- > 0 };
}

/** Left out, `downMs` is for good. */
export const nodeGoesDown = (node: string, downMs?: number): Fault =>
  event((cluster, at) => {
    const machine = cluster.machine(node);
    machine.downSince = cluster.clock.now();
    at(NOT_READY_AFTER_MS, () => {
      if (machine.downSince !== undefined) machine.info.ready = false;
    });
    if (downMs === undefined) return;
    // The API lists the old pods until the kubelet has started them again, at new addresses.
    const replicas = [...cluster.replicas].filter((replica) => replica.node === node);
    at(downMs, () => {
      machine.downSince = undefined;
      if (!machine.info.ready) Object.assign(machine.info, { ready: true, readySince: cluster.clock.now() });
      for (const replica of replicas) cluster.replicas.delete(replica);
      for (const agent of cluster.agents.values()) {
        if (agent.pod.node !== node) continue;
        agent.process = 'stopped';
        agent.pod.ready = false;
      }
    });
    at(downMs + POD_START_MS, () => {
      for (const _ of replicas) cluster.addReplica(node);
      for (const network of NETWORKS) cluster.startAgent(node, network);
    });
  });

/** As in a live migration, nothing on it restarts. */
export const nodeFreezes = (node: string, ms: number): Fault =>
  event((cluster, at) => {
    const machine = cluster.machine(node);
    machine.downSince = cluster.clock.now();
    at(ms, () => {
      machine.downSince = undefined;
    });
  });

/** Its overlay comes up well after it is Ready. */
export function nodeJoins(node: string, overlayAfterMs: number): Fault {
  let up = false;
  return {
    overlay: ({ from, to }) => !up && (from.node === node || to.node === node),
    ...event((cluster, at) => {
      cluster.addNode(node, cluster.clock.now());
      for (const network of NETWORKS) at(POD_START_MS, () => cluster.startAgent(node, network));
      at(overlayAfterMs, () => {
        up = true;
      });
    }),
  };
}

export const agentPauses = (node: string, network: Network, ms: number): Fault =>
  event(({ agents }, at) => {
    const agent = agents.get(agentId({ node, network }));
    if (!agent) throw new Error(`The model has no agent on ${node}.`);
    agent.process = 'paused';
    at(ms, () => {
      agent.process = 'running';
    });
  });

/** A tenth of each DaemonSet at a time. */
export const agentRollout: Fault = event((cluster, at) => {
  const batch = Math.ceil(cluster.machines.size / 10) * NETWORKS.length;
  for (const [index, agent] of [...cluster.agents.values()].entries()) {
    const startMs = Math.floor(index / batch) * (POD_START_MS + WATCH_LAG_MS);
    at(startMs, () => {
      agent.process = 'stopped';
    });
    at(startMs + WATCH_LAG_MS, () => {
      agent.pod.terminating = true;
    });
    at(startMs + POD_START_MS, () => cluster.startAgent(agent.pod.node, agent.pod.network));
  }
});

export const dnsRollout: Fault = event((cluster, at) => {
  for (const [index, replica] of [...cluster.replicas].entries()) {
    const startMs = index * 2 * POD_START_MS;
    at(startMs, () => {
      replica.ready = false;
    });
    at(startMs + WATCH_LAG_MS, () => cluster.replicas.delete(replica));
    at(startMs + POD_START_MS, () => cluster.addReplica(replica.node));
  }
});

/** Creates it or gives it a new address, while caches go on with their old answer. */
export const serviceChanges = (name: string): Fault =>
  event((cluster, at) => {
    const full = `${name}.shop.svc.${cluster.domain}`;
    cluster.cached.set(full, cluster.services.get(full)?.clusterIps ?? 'nxdomain');
    cluster.setService('shop', name, cluster.clock.now());
    at(CACHE_MS, () => cluster.cached.delete(full));
  });

export function outage(ms: number): Fault {
  let over = false;
  return {
    underlay: () => !over,
    ...event((_, at) =>
      at(ms, () => {
        over = true;
      }),
    ),
  };
}

import { isUnder } from '../../core/basics/names.ts';
import type { Network } from '../../core/cluster/inventory.ts';
import { NETWORKS } from '../../core/topology/topology.ts';
import { type Cluster, PORTS, SEARCH_DOMAIN } from './cluster.ts';
import type { Fault, Packet, Place, Reply } from './fault.ts';

type Path = (packet: Packet) => boolean;

export const everywhere: Path = () => true;

/** Between these nodes and the other nodes. */
export const around =
  (...nodes: string[]): Path =>
  ({ from, to }) =>
    nodes.includes(from.node) !== nodes.includes(to.node) && from.role !== 'api-server' && to.role !== 'api-server';

export const between =
  (a: string, b: string): Path =>
  ({ from, to }) =>
    (from.node === a && to.node === b) || (from.node === b && to.node === a);

export const into =
  (node: string): Path =>
  ({ to }) =>
    to.node === node;

export const overlayCut = (overlay: Path): Fault => ({ overlay });
export const underlayCut = (underlay: Path): Fault => ({ underlay });

export const hostPortsClosed: Fault = {
  underlay: ({ from, to, port }) =>
    port === PORTS.relay || (port === PORTS.echo && from.network === 'host' && to.network === 'host'),
};

export const echoPortBlocked: Fault = { overlay: ({ port }) => port === PORTS.echo };

const isOurPod = ({ network, role }: Place): boolean => network === 'pod' && role === 'agent';

/** On the pod agents. As with most network plugins, a pod's own node is exempt. */
export const defaultDeny: Fault = {
  filter: ({ from, to }) =>
    (isOurPod(from) || isOurPod(to)) && !(from.node === to.node && (from.network === 'host' || to.network === 'host')),
};

export const replicaDeaf = (...nodes: string[]): Fault => ({
  replica: (node) => (nodes.includes(node) ? 'silence' : undefined),
});

export const replicasAnswer = (name: string, reply: Reply): Fault => ({
  replica: (_, asked) => (asked === name ? reply : undefined),
});

export const dnsScaledToZero: Fault = {
  stage(cluster) {
    const nodes = [...cluster.replicas].map(({ node }) => node);
    cluster.replicas.clear();
    cluster.changed();
    return () => nodes.forEach(cluster.addReplica);
  },
};

export const upstreamAnswers = (reply: Reply): Fault => ({ upstream: () => reply });

export const upstreamCutFromReplica = (node: string): Fault => ({
  upstream: (asker) => (asker.role === 'replica' && asker.node === node ? 'silence' : undefined),
});

/** The whole zone, the nodes' names included. */
export const zoneAnswers = (reply: Reply, zone = SEARCH_DOMAIN): Fault => ({
  upstream: (_, name) => (isUnder(name, zone) ? reply : undefined),
});

export const wildcard = (reply: Reply): Fault => ({
  upstream: (_, name) => (name === `random.${SEARCH_DOMAIN}` ? reply : undefined),
});

export const nodeRecord = (reply: Reply, ...nodes: string[]): Fault => ({
  upstream: (_, name) => (nodes.some((node) => name === `${node}.${SEARCH_DOMAIN}`) ? reply : undefined),
});

/** Pods get their resolv.conf when they start, so a change of it replaces the agents there, as does its end. */
export function restartsAgents(...nodes: string[]): NonNullable<Fault['stage']> {
  const restart = (cluster: Cluster): void => {
    for (const node of nodes) for (const network of NETWORKS) cluster.startAgent(node, network);
  };
  return (cluster) => {
    restart(cluster);
    return () => restart(cluster);
  };
}

export const searchList = (node: string, search: string[]): Fault => ({
  search: (asked) => (asked === node ? search : undefined),
  stage: restartsAgents(node),
});

export const agentCannotStart = (node: string, network: Network): Fault => ({
  stage(cluster) {
    cluster.startAgent(node, network, 'ImagePullBackOff: no such image');
    return () => cluster.startAgent(node, network);
  },
});

/** The fault is there for `onSeconds` in every `everySeconds`, from the moment when it is staged. */
export function comesAndGoes(
  { stage, upstreamDelayMs, ...hooks }: Fault,
  onSeconds: number,
  everySeconds: number,
): Fault {
  let isOn = (): boolean => false;
  const timed = Object.entries(hooks).map(([name, hook]) => [
    name,
    (...args: unknown[]) => (isOn() ? (hook as (...args: unknown[]) => unknown)(...args) : undefined),
  ]);
  return {
    ...Object.fromEntries(timed),
    stage(cluster) {
      const { clock } = cluster;
      const start = clock.now();
      let isHealed = false;
      isOn = () => (clock.now() - start) % (everySeconds * 1000) < onSeconds * 1000;
      function episode(): void {
        if (isHealed || !stage) return;
        clock.after(onSeconds * 1000, stage(cluster));
        clock.after(everySeconds * 1000, episode);
      }
      episode();
      return () => {
        isHealed = true;
      };
    },
  };
}

// The real aggregator and agents, around a three-node cluster on loopback.
import type { Socket } from 'node:net';
import { type Logger, pino } from 'pino';
import { type Agent, startAgent } from '../../agent/agent.ts';
import { startAggregator } from '../../aggregator/aggregator.ts';
import { encodeDirectory } from '../../aggregator/kube/directory.ts';
import type { Inventory } from '../../core/cluster/inventory.ts';
import { type Conditions, HEALTHY } from './conditions.ts';
import { createControlPlane, type TokenOverrides } from './control-plane.ts';
import { startDnsServer } from './dns-server.ts';
import {
  AGENTS,
  AGGREGATOR,
  API_SERVER,
  AUTHORITY,
  hostOf,
  LOAD_BALANCER,
  NODES,
  PORTS,
  type Pod,
  REGISTRY,
  REPLICAS,
  RESOLV_CONF,
  SHOP_PODS,
  UPSTREAM,
} from './layout.ts';
import { startLoadBalancer } from './load-balancer.ts';
import { LOOPBACK, serve } from './loopback.ts';
import { startNetwork } from './network.ts';
import { SETTINGS, TIMINGS } from './pace.ts';
import { clusterDns, upstreamResolver } from './resolvers.ts';
import { askAuthority, askRegistry } from './zones.ts';

export interface StagedClusterOptions {
  log?: Logger;
  /** By the name of the agent's pod. */
  tokens?: Record<string, TokenOverrides>;
}

export interface StagedCluster {
  /** Of the aggregator's HTTP API. */
  url: string;
  /** From now on the cluster differs from a healthy one in just this. */
  stage(change: Partial<Conditions>): Promise<void>;
  heal(): Promise<void>;
  stop(): Promise<void>;
}

const answerHealthy = (socket: Socket): void => void socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\n'));

/** Resolves once all is started, which is before the agents have reported. */
export async function startStagedCluster(options: StagedClusterOptions = {}): Promise<StagedCluster> {
  const { log = pino({ level: 'silent' }), tokens = {} } = options;
  let conditions = HEALTHY;
  const inventory = (): Inventory => conditions.inventory;
  const network = await startNetwork(() => conditions);

  const servers = await Promise.all([
    startDnsServer(
      network.dialerAt(UPSTREAM),
      upstreamResolver(() => conditions),
    ),
    startDnsServer(network.dialerAt(REGISTRY), askRegistry),
    startDnsServer(network.dialerAt(AUTHORITY), (question) => askAuthority(question, conditions)),
    startLoadBalancer(network.dialerAt(LOAD_BALANCER), () => conditions),
    ...REPLICAS.map(network.dialerAt).map((dialer) => startDnsServer(dialer, clusterDns(dialer, inventory))),
    serve(await network.dialerAt(API_SERVER).listenTcp({ address: API_SERVER.address, port: PORTS.https })),
    ...SHOP_PODS.map(async (pod) =>
      serve(await network.dialerAt(pod).listenTcp({ address: pod.address, port: PORTS.http }), answerHealthy),
    ),
    ...NODES.map(hostOf).map(async (host) =>
      serve(await network.dialerAt(host).listenTcp({ address: host.address, port: PORTS.proxyHealth }), answerHealthy),
    ),
    ...NODES.map(hostOf).map(async (host) =>
      serve(await network.dialerAt(host).listenTcp({ address: host.address, port: PORTS.kubelet })),
    ),
  ]);

  const { cluster, issueToken } = await createControlPlane(
    network.dialerAt(API_SERVER),
    inventory,
    () => conditions.config ?? '',
  );
  const aggregator = await startAggregator({
    cluster,
    settings: SETTINGS,
    log: log.child({ pod: AGGREGATOR.name }),
    listenAddress: LOOPBACK,
    grpcPort: 0,
    httpPort: 0,
  });
  network.attach(AGGREGATOR, PORTS.grpc, aggregator.grpcPort);

  const agents = new Map<Pod, Agent>();

  function startAgentIn(pod: Pod): Promise<Agent> {
    return startAgent({
      network: pod.network,
      hostIps: [hostOf(pod.node).address],
      echoPort: PORTS.echo,
      relayPort: PORTS.relay,
      dialer: network.dialerAt(pod),
      readDirectory: () => encodeDirectory(cluster.credentials().directory),
      readToken: () => issueToken(pod, tokens[pod.name]),
      readResolvConf: () => RESOLV_CONF[pod.network],
      readHostsFile: () => '127.0.0.1 localhost\n',
      log: log.child({ pod: pod.name }),
      timings: TIMINGS,
    });
  }

  /** As the kubelets would: an agent that must go is told so, and says goodbye. */
  async function runOnly(wanted: { name: string }[]): Promise<void> {
    await Promise.all(
      AGENTS.map(async (pod) => {
        const running = agents.get(pod);
        if (wanted.some(({ name }) => name === pod.name)) {
          agents.set(pod, running ?? (await startAgentIn(pod)));
        } else {
          agents.delete(pod);
          await running?.stop();
        }
      }),
    );
  }

  async function stage(change: Partial<Conditions>): Promise<void> {
    conditions = { ...HEALTHY, ...change };
    network.refresh();
    await runOnly(inventory().agentPods);
  }

  await stage({});
  return {
    url: `http://${LOOPBACK}:${aggregator.httpPort}`,
    stage,
    heal: () => stage({}),
    async stop() {
      await runOnly([]);
      await aggregator.stop();
      for (const close of servers) close();
      network.close();
    },
  };
}

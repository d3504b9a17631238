// The load generator's process: two simulated agents a node, each with a TLS connection and a token of its own.
import { createSecureContext } from 'node:tls';
import { importJWK, type JWK, SignJWT } from 'jose';
import { DEFAULT_TIMINGS, slowedDown } from '../../../agent/basics/timings.ts';
import { slowdownFor } from '../../../aggregator/kube/directory.ts';
import { AGENT_SERVICE_ACCOUNTS } from '../../../aggregator/trust/admission.ts';
import { TOKEN_AUDIENCE } from '../../../aggregator/trust/claims.ts';
import { NETWORKS } from '../../../core/topology/topology.ts';
import { agentPodName, NAMESPACE, nodeName, replicaCount } from './layout.ts';
import { startMeter } from './meter.ts';
import { serve } from './remote.ts';
import type { Conditions, Place } from './results.ts';
import { type Counts, createSimulatedAgent, type SimulatedAgent } from './simulated-agent.ts';

export interface LoadOptions {
  nodes: number;
  port: number;
  serverName: string;
  signingKey: JWK;
}

const STEP_MS = 10;
const TOKEN_HEADER = { alg: 'RS256', kid: 'bench' };

const counts: Counts = {
  planUpdates: 0,
  taskProbes: 0,
  attempts: 0,
  attemptsUnderWay: 0,
  streamsOpened: 0,
  streamsLost: 0,
};
const conditions: Conditions = { replicas: 0 };
// Two for each node, by its index. Their times lie side by side, as walking the agents would take a tenth of a core.
const agents: SimulatedAgent[] = [];
const stepAt: number[] = [];
const slotOf = ({ index, network }: Place): number => 2 * index + NETWORKS.indexOf(network);
let addNodes: (indexes: number[]) => Promise<void>;

function step(): void {
  const now = performance.now();
  for (let slot = 0; slot < stepAt.length; slot++)
    if ((stepAt[slot] ?? now) <= now) stepAt[slot] = agents[slot]?.step(now) ?? Number.POSITIVE_INFINITY;
}
setInterval(step, STEP_MS);

const methods = {
  async start({ nodes, port, serverName, signingKey }: LoadOptions): Promise<void> {
    const key = await importJWK(signingKey, TOKEN_HEADER.alg);
    const secureContext = createSecureContext({ ca: [] });
    const timings = slowedDown(DEFAULT_TIMINGS, slowdownFor(nodes));
    conditions.replicas = replicaCount(nodes);
    function tokenOf({ index, network }: Place): Promise<string> {
      const name = agentPodName(index, network);
      const claims = {
        namespace: NAMESPACE,
        serviceaccount: { name: AGENT_SERVICE_ACCOUNTS[network] },
        pod: { name, uid: name },
        node: { name: nodeName(index) },
      };
      const token = new SignJWT({ 'kubernetes.io': claims }).setProtectedHeader(TOKEN_HEADER);
      return token.setAudience(TOKEN_AUDIENCE).setExpirationTime('1h').sign(key);
    }
    addNodes = async (indexes) => {
      const places = indexes.flatMap((index) => NETWORKS.map((network) => ({ index, network })));
      const tokens = await Promise.all(places.map(tokenOf));
      for (const [position, place] of places.entries()) {
        const target = { port, serverName, secureContext, timings, token: tokens[position] ?? '' };
        const wake = (): void => {
          stepAt[slotOf(place)] = 0;
        };
        agents[slotOf(place)] = createSimulatedAgent(place, conditions, target, counts, wake);
        wake();
      }
    };
    await addNodes(Array.from({ length: nodes }, (_, index) => index));
  },
  async replaceNode({ removed, added }: { removed: number; added: number }): Promise<void> {
    for (const network of NETWORKS) agents[slotOf({ index: removed, network })]?.stop();
    await addNodes([added]);
  },
  cutOverlay(index: number | undefined): void {
    // What is overdue ran under the old conditions.
    stepAt.fill(0);
    step();
    conditions.cut = index;
    stepAt.fill(0);
    if (index !== undefined) agents[slotOf({ index, network: 'pod' })]?.blackhole();
  },
  counts: (): Counts => counts,
  usage: startMeter(),
};

export type Load = typeof methods;
serve(methods);

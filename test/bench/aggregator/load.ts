// The load generator's process: two simulated agents a node, each with a TLS connection and a token of its own.
import { createSecureContext } from 'node:tls';
import { importJWK, type JWK, SignJWT } from 'jose';
import { addTo } from '../../../aggregator/collections.ts';
import { NETWORKS } from '../../../aggregator/plan/topology.ts';
import { AGENT_SERVICE_ACCOUNTS, TOKEN_AUDIENCE } from '../../../aggregator/trust/admission.ts';
import { agentPodName, NAMESPACE, nodeName, replicaCount } from './layout.ts';
import { startMeter } from './meter.ts';
import { serve } from './remote.ts';
import type { Conditions, Place } from './results.ts';
import { type Counts, createSimulatedAgent, type SimulatedAgent } from './simulated-agent.ts';

export interface LoadOptions {
  nodes: number;
  port: number;
  serverName: string;
  caPem: string;
  signingKey: JWK;
}

// Each agent gets a step every 100 ms, at a moment of its own.
const SLICES = 25;
const SLICE_MS = 4;
const TOKEN_HEADER = { alg: 'RS256', kid: 'bench' };

const counts: Counts = { planUpdates: 0, taskProbes: 0, attempts: 0, firstAttempts: 0, streamsLost: 0 };
const conditions: Conditions = { replicas: 0 };
const slices = Array.from({ length: SLICES }, () => new Map<number, SimulatedAgent[]>());
let addNodes: (indexes: number[]) => Promise<void>;

let turn = 0;
setInterval(() => {
  const now = performance.now();
  for (const due = Math.floor(now / SLICE_MS); turn < due; turn = Math.max(turn + 1, due - SLICES))
    for (const agents of slices[turn % SLICES]?.values() ?? []) for (const agent of agents) agent.step(now);
}, SLICE_MS);

const methods = {
  async start({ nodes, port, serverName, caPem, signingKey }: LoadOptions): Promise<void> {
    const key = await importJWK(signingKey, TOKEN_HEADER.alg);
    const secureContext = createSecureContext({ ca: caPem });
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
        const target = { port, serverName, secureContext, token: tokens[position] ?? '' };
        const agent = createSimulatedAgent(place, conditions, target, counts);
        addTo(slices[place.index % SLICES] ?? new Map(), place.index, agent);
      }
    };
    await addNodes(Array.from({ length: nodes }, (_, index) => index));
  },
  async replaceNode({ removed, added }: { removed: number; added: number }): Promise<void> {
    for (const agent of slices[removed % SLICES]?.get(removed) ?? []) agent.stop();
    slices[removed % SLICES]?.delete(removed);
    await addNodes([added]);
  },
  cutOverlay(index: number | undefined): void {
    conditions.cut = index;
    if (index !== undefined) slices[index % SLICES]?.get(index)?.[0]?.blackhole();
  },
  counts: (): Counts => counts,
  usage: startMeter(),
};

export type Load = typeof methods;
serve(methods);

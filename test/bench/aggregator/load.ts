// The load generator's process: two simulated agents a node, each with an address and a token of its own.
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import { connect as connectTls, createSecureContext } from 'node:tls';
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
import { type Carrier, type Counts, createSimulatedAgent, type SimulatedAgent } from './simulated-agent.ts';

export interface LoadOptions {
  nodes: number;
  port: number;
  serverName: string;
  signingKey: JWK;
  /** The agents never share a connection, like those of the first releases. */
  apart: boolean;
}

const STEP_MS = 10;
const FLOOD_ADDRESSES = 100;
const TOKEN_HEADER = { alg: 'RS256', kid: 'bench' };

const counts: Counts & Record<'intrusions' | 'intrusionsAnswered', number> = {
  intrusions: 0,
  intrusionsAnswered: 0,
  planUpdates: 0,
  taskProbes: 0,
  attempts: 0,
  attemptsUnderWay: 0,
  streamsOpened: 0,
  streamsLost: 0,
  streams: 0,
  connections: 0,
};
const conditions: Conditions = { replicas: 0 };
// Two for each node, by its index. Their times lie side by side, as walking the agents would take a tenth of a core.
const agents: SimulatedAgent[] = [];
const stepAt: number[] = [];
const slotOf = ({ index, network }: Place): number => 2 * index + NETWORKS.indexOf(network);
const carriers: Carrier[] = [];
const wakerOf = (place: Place) => (): void => {
  stepAt[slotOf(place)] = 0;
};
let floodTimer: NodeJS.Timeout | undefined;
let intrude: () => void;
let addNodes: (indexes: number[]) => Promise<void>;

function step(): void {
  const now = performance.now();
  for (let slot = 0; slot < stepAt.length; slot++)
    if ((stepAt[slot] ?? now) <= now) stepAt[slot] = agents[slot]?.step(now) ?? Number.POSITIVE_INFINITY;
}
setInterval(step, STEP_MS);

/** Sending the same one again costs the caller nothing, and the server a whole signature. */
const captureClientHello = (servername: string): Promise<Buffer> =>
  new Promise((resolve) => {
    connectTls({
      servername,
      ALPNProtocols: ['h2'],
      socket: new Duplex({ read() {}, write: (bytes) => resolve(bytes) }),
    });
  });

const methods = {
  async start({ nodes, port, serverName, signingKey, apart }: LoadOptions): Promise<void> {
    const key = await importJWK(signingKey, TOKEN_HEADER.alg);
    const secureContext = createSecureContext({ ca: [] });
    const timings = slowedDown(DEFAULT_TIMINGS, slowdownFor(nodes));
    conditions.replicas = replicaCount(nodes);
    intrude = () => {
      counts.intrusions++;
      const localAddress = `127.3.0.${1 + (counts.intrusions % FLOOD_ADDRESSES)}`;
      const socket = connect({ host: '127.0.0.1', port, localAddress }).on('error', () => undefined);
      socket.once('data', () => counts.intrusionsAnswered++).write(clientHello);
    };
    const clientHello = await captureClientHello(serverName);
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
        const { index, network } = place;
        const localAddress = `127.${network === 'pod' ? 1 : 2}.${index >> 8}.${index & 255}`;
        const target = { port, localAddress, serverName, secureContext, timings, token: tokens[position] ?? '' };
        const wake = wakerOf(place);
        carriers[index] ??= { hasUntoldFailure: false, wakeRider: wakerOf({ index, network: 'pod' }) };
        const carrier = apart ? undefined : carriers[index];
        agents[slotOf(place)] = createSimulatedAgent(place, { conditions, target, counts, carrier, wake });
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
    conditions.cut = index;
    // A host reaches the aggregator's pod over the overlay too.
    if (index !== undefined) for (const network of NETWORKS) agents[slotOf({ index, network })]?.blackhole();
  },
  /** Callers with no token start handshakes at this rate, from many addresses, and then say nothing. */
  flood(perSecond: number): void {
    clearInterval(floodTimer);
    if (perSecond > 0) floodTimer = setInterval(intrude, 1000 / perSecond);
  },
  counts: () => counts,
  usage: startMeter(),
};

export type Load = typeof methods;
serve(methods);

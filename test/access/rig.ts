// The real aggregator on loopback, with all that it logs, stores and tells Kubernetes kept for inspection.
import { once } from 'node:events';
import { type IncomingHttpHeaders, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { type Logger, pino } from 'pino';
import { createDialer, type Dialer } from '../../agent/basics/dialer.ts';
import { startAggregator } from '../../aggregator/aggregator.ts';
import type { ClusterEvent, Credentials } from '../../aggregator/contracts/cluster.ts';
import { type ControlPlane, createControlPlane } from '../../demo/cluster/control-plane.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGGREGATOR, PORTS } from '../../demo/cluster/layout.ts';
import { LOOPBACK } from '../../demo/cluster/loopback.ts';
import { SETTINGS } from '../../demo/cluster/pace.ts';

export interface Rig {
  credentials: Credentials;
  issueToken: ControlPlane['issueToken'];
  grpcPort: number;
  /** Reaches the aggregator's pod, and nothing else. */
  dialer: Dialer;
  log: Logger;
  written: { log: string[]; stored: Record<string, string>[]; events: ClusterEvent[] };
  /** Unlike `fetch`, it sends any header and path as given. */
  ask(method: string, path: string, headers?: IncomingHttpHeaders): Promise<{ status?: number; body: string }>;
  stop(): Promise<void>;
}

export async function startRig({ onHostNetwork = false } = {}): Promise<Rig> {
  const written: Rig['written'] = { log: [], stored: [], events: [] };
  const log = pino({ level: 'trace' }, { write: (line) => written.log.push(line) });
  const dialer = createDialer({
    local: () => ({ address: LOOPBACK, port: 0 }),
    remote: ({ address, port }) =>
      address === AGGREGATOR.address && port === PORTS.grpc
        ? { address: LOOPBACK, port: aggregator.grpcPort }
        : undefined,
  });
  const { cluster, issueToken } = await createControlPlane(
    dialer,
    () => INVENTORY,
    () => '',
  );
  const aggregator = await startAggregator({
    cluster: {
      ...cluster,
      dialKubelet: async () => ({ outcome: 'answered' }),
      saveReport: async (data) => written.stored.push(data) > 0,
      recordEvent: async (event) => void written.events.push(event),
    },
    settings: SETTINGS,
    log,
    listenAddress: LOOPBACK,
    grpcPort: 0,
    httpPort: 0,
    onHostNetwork,
  });
  return {
    credentials: cluster.credentials(),
    issueToken,
    grpcPort: aggregator.grpcPort,
    dialer,
    log,
    written,
    async ask(method, path, headers = {}) {
      const sent = request({ host: LOOPBACK, port: aggregator.httpPort, method, path, headers, agent: false });
      // A body that no route takes, so that a request which gets in starts no probing.
      const [response] = await once(sent.end(method === 'POST' ? '[]' : undefined), 'response');
      return { status: response.statusCode, body: await text(response) };
    },
    stop: aggregator.stop,
  };
}

// The process that is measured: the real aggregator, with Kubernetes in memory.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { createLocalJWKSet, type JWK } from 'jose';
import { pino } from 'pino';
import { startAggregator } from '../../../aggregator/aggregator.ts';
import { nextDirectory, slowdownFor } from '../../../aggregator/kube/directory.ts';
import { createAdmission } from '../../../aggregator/trust/admission.ts';
import { issueServerCertificate } from '../../../aggregator/trust/certificates.ts';
import type { Keys } from '../../../aggregator/trust/keys.ts';
import type { Inventory } from '../../../core/cluster/inventory.ts';
import { DEFAULT_SETTINGS } from '../../../core/cluster/settings.ts';
import { type Change, createInventory, withChange } from './layout.ts';
import { startMeter } from './meter.ts';
import { serve } from './remote.ts';

export interface SubjectOptions {
  nodes: number;
  changes: Change[];
  keys: Keys;
  signingKey: JWK;
  grpcPort: number;
}

const LEASE_RENEWAL_MS = 10_000;

let inventory: Inventory;
let profiler: Session | undefined;

const methods = {
  async start({ nodes, changes, keys, signingKey, grpcPort }: SubjectOptions) {
    inventory = changes.reduce(withChange, createInventory(nodes, Date.now()));
    const server = await issueServerCertificate(keys.authority);
    const place = { grpcPort, relayPort: 0, podAddresses: ['127.0.0.1'], serviceAddresses: [], hostAddresses: [] };
    const credentials = {
      serverKey: server.key,
      serverCertificate: server.certificate,
      apiToken: keys.apiToken,
      directory: nextDirectory(
        { ...place, caPem: keys.authority.certificate, slowdown: slowdownFor(nodes) },
        [],
        Date.now(),
      ),
    };
    const { stop: _, ...ports } = await startAggregator({
      cluster: {
        inventory: () => inventory,
        credentials: () => credentials,
        admit: createAdmission({ signingKeys: createLocalJWKSet({ keys: [signingKey] }), inventory: () => inventory }),
        dialKubelet: async () => ({ outcome: 'answered' }),
        dialPod: async () => ({ outcome: 'open' }),
        readHeartbeat: async () => String(Math.floor(Date.now() / LEASE_RENEWAL_MS)),
        saveReport: async () => true,
        recordEvent: async () => undefined,
        savedAtStart: {},
        config: () => '',
      },
      settings: DEFAULT_SETTINGS,
      log: pino({ base: undefined }),
      listenAddress: '127.0.0.1',
      grpcPort,
      httpPort: 0,
    });
    return ports;
  },
  change(change: Change): void {
    inventory = withChange(inventory, change);
  },
  usage: startMeter(),
  async startProfile(): Promise<void> {
    profiler = new Session();
    profiler.connect();
    await profiler.post('Profiler.enable');
    await profiler.post('Profiler.start');
  },
  async saveProfile(file: string): Promise<void> {
    if (!profiler) return;
    writeFileSync(file, JSON.stringify((await profiler.post('Profiler.stop')).profile));
    profiler.disconnect();
    profiler = undefined;
  },
};

export type Subject = typeof methods;
serve(methods);

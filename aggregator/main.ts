import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { pino } from 'pino';
import { messageOf } from '../core/api/api-error.ts';
import { VERSION } from '../proto/version.ts';
import { startAggregator } from './aggregator.ts';
import { readEnvironment } from './environment.ts';
import { connectCluster } from './kube/kube-cluster.ts';
import { startWaitingServer } from './waiting-server.ts';

/** Well within a pod's usual grace period, so that a stop that hangs is ours to report. */
const STOP_TIMEOUT_MS = 5000;

const log = pino({ base: undefined });
const stopping = new AbortController();
const disconnecting = new AbortController();

async function run(): Promise<void> {
  const { settings, httpPort, logLevel, notify, shareFromNodes, ...place } = readEnvironment(process.env);
  log.level = logLevel;
  log.info({ version: VERSION, node: place.nodeName }, 'starting');
  const stopRequested = once(stopping.signal, 'abort').then(() => undefined);

  const listenAddress = hasIpv6() ? '::' : '0.0.0.0';
  const waiting = await startWaitingServer({ log, address: listenAddress, port: httpPort });
  // Connecting retries for ever, so a signal must be able to end it.
  const cluster = await Promise.race([connectCluster({ ...place, log, signal: disconnecting.signal }), stopRequested]);
  waiting.stop();
  if (!cluster) return;

  const { grpcPort } = place.location;
  const onHostNetwork = place.location.podAddresses.some((address) => place.location.hostAddresses.includes(address));
  const aggregator = await startAggregator({
    cluster,
    settings,
    log,
    listenAddress,
    grpcPort,
    httpPort,
    onHostNetwork,
    notify,
    shareFromNodes,
  });
  log.info({ listenAddress, grpcPort, httpPort }, 'listening');
  await stopRequested;
  await aggregator.stop();
}

function hasIpv6(): boolean {
  return Object.values(networkInterfaces()).some((addresses) => addresses?.some((it) => it.family === 'IPv6'));
}

function exit(code: number): void {
  disconnecting.abort();
  process.exit(code);
}

function fail(error: unknown): void {
  log.fatal(messageOf(error));
  exit(1);
}

for (const signal of ['SIGTERM', 'SIGINT']) {
  process.once(signal, () => {
    log.info({ signal }, 'stopping');
    stopping.abort();
    setTimeout(() => fail(`did not stop within ${STOP_TIMEOUT_MS} ms`), STOP_TIMEOUT_MS);
  });
}
run().then(() => exit(0), fail);

import { setImmediate as yieldToIo } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Settings } from '../core/cluster/settings.ts';
import { createEvidenceStore } from '../core/evidence/store.ts';
import { createMonitor, TICKS_PER_ROUND } from '../core/loop/monitor.ts';
import { createSweeps } from '../core/loop/sweeps.ts';
import { buildReport, type Report } from '../core/report/report.ts';
import { createRoutes } from './api/routes.ts';
import { createLiveSettings } from './config/live-settings.ts';
import type { Cluster } from './contracts/cluster.ts';
import { createDistributor } from './fleet/distribute.ts';
import { createFleet } from './fleet/fleet.ts';
import { startFleetServer } from './fleet/server.ts';
import { createHistory } from './history/history.ts';
import { restoreState } from './history/restore.ts';
import { startHttpServer } from './http/server.ts';
import { createLiveWorld } from './live/live-world.ts';
import { createAddresses } from './notify/addresses.ts';
import { createNotifier, type NotifySettings } from './notify/notifier.ts';
import { createWebhook } from './notify/webhook.ts';
import { createMetrics } from './outputs/metrics.ts';
import { createPublisher } from './outputs/publisher.ts';
import { createReplanner } from './scheduling/replanner.ts';
import { inSlices } from './scheduling/slices.ts';

export interface AggregatorOptions {
  cluster: Cluster;
  /** What holds where the config is silent. */
  settings: Settings;
  log: Logger;
  /** Where to listen. Port 0 takes a free one. */
  listenAddress: string;
  grpcPort: number;
  httpPort: number;
  /** Then anything on the node can reach it over loopback, so that no longer stands for a port-forward. */
  onHostNetwork?: boolean;
  notify?: NotifySettings;
  shareFromNodes?: number;
}

export interface Aggregator {
  grpcPort: number;
  httpPort: number;
  stop(): Promise<void>;
}

// An agent reports once a round, so this allows one report to be lost or late.
const SILENT_AFTER_ROUNDS = 2.2;
// However long the round, a new config, agent or follow-up waits no longer than this.
const MAX_TICK_MS = 500;
// A tick's work grows with the cluster, so from 2,500 nodes on they come further apart while nothing is followed up.
const QUIET_TICK_MS_PER_NODE = 0.2;

/** Wall time that never steps back, so that a corrected clock cannot reorder the evidence. */
const now = (): number => Math.round(performance.timeOrigin + performance.now());

export async function startAggregator(options: AggregatorOptions): Promise<Aggregator> {
  const { cluster, log, listenAddress: address, shareFromNodes } = options;
  const restored = restoreState(cluster.savedAtStart, log);
  const history = createHistory(restored, log);
  const publisher = createPublisher(cluster, restored, history);
  const settings = createLiveSettings(options.settings, cluster.config, restored.config, log);
  const metrics = createMetrics();
  const notifier =
    options.notify &&
    createNotifier({
      settings: options.notify,
      webhook: createWebhook(
        options.notify.urlFile,
        createAddresses(() => cluster.inventory().services),
      ),
      restored,
      counts: metrics.deliveries,
      log,
      now,
    });
  const store = createEvidenceStore(metrics.observe);
  store.precedents = restored.precedents ?? {};
  const fleet = createFleet({ log, now, onOutcome: store.record, onDropped: metrics.countDropped });
  const world = createLiveWorld({
    cluster,
    fleet,
    settings: settings.current,
    now,
    steady: () => store,
    changes: history.changes,
  });
  const monitor = createMonitor(world, store, restored.open, restored.blips);
  const replanner = createReplanner({
    async replan() {
      await inSlices(world.refresh());
      await yieldToIo();
      await inSlices(monitor.adopt(world.situation().plan));
      await yieldToIo();
    },
    isBehind: world.isBehind,
    newcomers: fleet.newcomers,
    longestRestMs: () => settings.current().roundMs,
    now,
  });
  const distribute = createDistributor(fleet);
  const grpc = await startFleetServer({ cluster, fleet, log, address, port: options.grpcPort, shareFromNodes });

  let { assessment } = monitor.tick();
  let built: Report | undefined;
  const report = (): Report => {
    built ??= buildReport(assessment);
    return built;
  };

  const http = await startHttpServer({
    routes: createRoutes({
      world,
      catchUp: replanner.catchUp,
      metrics,
      report,
      assessment: () => assessment,
      recent: history.recent,
      sweeps: createSweeps(world, monitor),
      incidents: history.incidents,
      timeline: history.timeline,
    }),
    apiToken: () => cluster.credentials().apiToken,
    trustsLoopback: !options.onHostNetwork,
    log,
    address,
    port: options.httpPort,
  }).catch((error) => {
    grpc.stop();
    throw error;
  });

  let { roundMs } = settings.current();
  let patientUntil = 0;
  let stopped = false;

  async function tick(): Promise<void> {
    // After a pause of our own, reports are waiting to be read. After a change of round, agents are still on the old one.
    const upset = now() - assessment.snapshot.now > roundMs || roundMs !== settings.current().roundMs;
    if (upset) patientUntil = now() + roundMs;
    roundMs = settings.current().roundMs;
    if (now() >= patientUntil) fleet.prune(cluster.inventory(), SILENT_AFTER_ROUNDS * roundMs);

    await replanner.replanIfDue();
    if (stopped) return;
    const { plan, changes, ...ticked } = await inSlices(monitor.tickInSteps());
    assessment = ticked.assessment;
    built = undefined;
    for (const _ of distribute(plan, assessment.snapshot, cluster.credentials().directory)) await yieldToIo();
    // A finding's report and evidence take a turn of their own.
    await yieldToIo();
    if (stopped) return;
    grpc.refresh();
    notifier?.update(assessment);
    history.record({ assessment, changes, blips: monitor.blips(), report });
    publisher.publish({
      notified: notifier?.notified,
      assessment,
      changes,
      report,
      open: monitor.tracked,
      config: settings.lastGood(),
    });
    const { diagnosis, topology } = assessment;
    const quietMs = diagnosis.wanted.length === 0 ? topology.nodes.size * QUIET_TICK_MS_PER_NODE : 0;
    timer = setTimeout(tick, Math.max(Math.min(MAX_TICK_MS, roundMs / TICKS_PER_ROUND), quietMs));
  }
  let timer = setTimeout(tick, 0);

  return {
    grpcPort: grpc.port,
    httpPort: http.port,
    async stop() {
      stopped = true;
      clearTimeout(timer);
      grpc.stop();
      http.stop();
      notifier?.stop();
      await publisher.flush();
    },
  };
}

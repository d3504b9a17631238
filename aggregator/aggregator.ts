import type { Logger } from 'pino';
import type { Cluster } from './cluster.ts';
import { createEvidenceStore } from './evidence/store.ts';
import { createDistributor } from './fleet/distribute.ts';
import { createFleet } from './fleet/fleet.ts';
import { startFleetServer } from './fleet/server.ts';
import { createRoutes } from './http/routes.ts';
import { startHttpServer } from './http/server.ts';
import { createLiveWorld } from './loop/live-world.ts';
import { createMonitor, TICKS_PER_ROUND } from './loop/monitor.ts';
import { createSweeps } from './loop/sweeps.ts';
import { createMetrics } from './outputs/metrics.ts';
import { buildReport, presentFinding, type Report } from './outputs/report.ts';
import { createReportSaver } from './outputs/stored-report.ts';
import type { Settings } from './settings.ts';

export interface AggregatorOptions {
  cluster: Cluster;
  settings: Settings;
  log: Logger;
  /** Where to listen. Port 0 takes a free one. */
  listenAddress: string;
  grpcPort: number;
  httpPort: number;
}

export interface Aggregator {
  grpcPort: number;
  httpPort: number;
  stop(): Promise<void>;
}

// An agent reports once a round, so this allows one report to be lost or late.
const SILENT_AFTER_ROUNDS = 2.2;

export async function startAggregator(options: AggregatorOptions): Promise<Aggregator> {
  const { cluster, settings, log, listenAddress: address } = options;
  // Wall time that never steps back, so that a corrected clock cannot reorder the evidence.
  const now = (): number => Math.round(performance.timeOrigin + performance.now());
  const store = createEvidenceStore();
  const metrics = createMetrics();
  const fleet = createFleet({
    log,
    now,
    onOutcome(probe, outcome) {
      const sample = store.record(probe, outcome);
      if (sample) metrics.observe(probe, sample);
    },
  });
  const world = createLiveWorld({ cluster, fleet, settings, now });
  const monitor = createMonitor(world, store);
  const distribute = createDistributor(fleet);
  const saveReport = createReportSaver(cluster);
  const grpc = await startFleetServer({ cluster, fleet, log, address, port: options.grpcPort });

  let { assessment } = monitor.tick();
  let built: Report | undefined;
  const report = (): Report => {
    built ??= buildReport(assessment);
    return built;
  };

  function tick(): void {
    // After a pause of our own, reports are waiting to be read: nobody has gone quiet.
    const wasPaused = now() - assessment.snapshot.now > settings.roundMs;
    if (!wasPaused) fleet.prune(cluster.inventory(), SILENT_AFTER_ROUNDS * settings.roundMs);
    const { plan, changes, ...ticked } = monitor.tick();
    assessment = ticked.assessment;
    built = undefined;
    distribute(plan, assessment.snapshot, cluster.credentials().directory);
    grpc.refreshCertificate();
    for (const finding of changes.opened) log.info({ finding: presentFinding(finding) }, 'finding opened');
    for (const finding of changes.cleared) log.info({ id: presentFinding(finding).id }, 'finding cleared');
    saveReport(report, now());
  }

  const routes = createRoutes({
    world,
    metrics,
    report,
    assessment: () => assessment,
    startSweep: createSweeps(world),
  });
  const apiToken = (): string => cluster.credentials().apiToken;
  const http = await startHttpServer({ routes, apiToken, log, address, port: options.httpPort }).catch((error) => {
    grpc.stop();
    throw error;
  });
  const timer = setInterval(tick, settings.roundMs / TICKS_PER_ROUND);

  return {
    grpcPort: grpc.port,
    httpPort: http.port,
    async stop() {
      clearInterval(timer);
      grpc.stop();
      http.stop();
    },
  };
}

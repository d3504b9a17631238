// A healthy cluster with the real plan and store. Its results are made up, as simulating so many would take minutes.
import { addSample, createEvidenceStore } from '../../../core/evidence/store.ts';
import { type Assessment, createMonitor } from '../../../core/loop/monitor.ts';
import { createModel } from '../../model/model.ts';
import { createRandom } from '../../model/random.ts';
import { replicaCount } from '../aggregator/layout.ts';

/** As many as a large store keeps of a series that passes. */
const SAMPLES = 4;

export async function assessedCluster(nodes: number): Promise<Assessment> {
  const replicas = Array.from({ length: replicaCount(nodes) }, (_, index) => `n${index + 1}`);
  const { world, advance } = createModel({ nodes, replicas });
  await advance(1000);
  const store = createEvidenceStore();
  const monitor = createMonitor({ ...world, steady: () => store }, store);
  const { assessment } = monitor.tick();
  const random = createRandom(1);
  for (let round = 0; round < SAMPLES; round++)
    for (const series of store.series.values())
      addSample(series, { at: assessment.snapshot.now, rttMs: Math.round(200 + 2000 * random()) / 1000 });
  return assessment;
}

import type { Assessment } from '../loop/monitor.ts';
import type { Sweeps } from '../loop/sweeps.ts';
import type { World } from '../loop/world.ts';
import type { Metrics } from '../outputs/metrics.ts';
import type { Report } from '../outputs/report.ts';
import type { EndedFinding } from '../outputs/stored-state.ts';

/** What the routes draw on. */
export interface Sources {
  world: World;
  /** Resolves once the world's situation holds all that is known now. People ask right after they change things. */
  catchUp(): Promise<void>;
  metrics: Metrics;
  sweeps: Sweeps;
  assessment(): Assessment;
  report(): Report;
  recent(): EndedFinding[];
}

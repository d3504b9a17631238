import type { Timeline } from '../../core/cluster/happenings.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Sweeps } from '../../core/loop/sweeps.ts';
import type { World } from '../../core/loop/world.ts';
import type { Report } from '../../core/report/report.ts';
import type { EndedFinding } from '../../core/report/stored-state.ts';
import type { Incidents } from '../history/incidents.ts';
import type { Metrics } from '../outputs/metrics.ts';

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
  timeline(): Timeline;
  incidents: Incidents;
}

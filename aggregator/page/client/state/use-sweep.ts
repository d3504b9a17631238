// Runs a sweep, and follows its progress.
import { useState } from 'preact/hooks';
import type { RunningSweep } from '../../../../core/loop/sweeps.ts';
import type { Report } from '../../../../core/report/report.ts';
import { post, Refusal, read } from './api.ts';

const PROGRESS_EVERY_MS = 300;

export type Sweep =
  | { kind: 'idle' }
  | { kind: 'running'; progress?: RunningSweep }
  | { kind: 'done'; id: string; report: Report }
  | { kind: 'failed'; reason: string };

export interface SweepControls {
  sweep: Sweep;
  /** An empty name sweeps everything. */
  start(name: string): void;
  dismiss(): void;
}

/** Sweeps everything, or one name. `show` hears of each step. */
async function runSweep(name: string, show: (sweep: Sweep) => void): Promise<void> {
  const id = `page-${Math.random().toString(36).slice(2)}`;
  let ended = false;

  async function followProgress(): Promise<void> {
    while (!ended) {
      await new Promise((resolve) => setTimeout(resolve, PROGRESS_EVERY_MS));
      // A lost connection fails the sweep's own request too, which says so.
      const answer = await read<{ running: RunningSweep[] }>('sweeps').catch(() => undefined);
      const progress = answer?.running.find((each) => each.id === id);
      if (progress && !ended) show({ kind: 'running', progress });
    }
  }

  show({ kind: 'running' });
  void followProgress();
  try {
    show({ kind: 'done', id, report: await post<Report>(`sweeps?id=${id}`, name ? { names: [name] } : {}) });
  } catch (error) {
    const reason =
      error instanceof Refusal ? error.message.replace(/^names\[0\]: /, '') : 'The aggregator did not answer.';
    show({ kind: 'failed', reason });
  } finally {
    ended = true;
  }
}

export function useSweep(): SweepControls {
  const [sweep, setSweep] = useState<Sweep>({ kind: 'idle' });
  return { sweep, start: (name) => void runSweep(name, setSweep), dismiss: () => setSweep({ kind: 'idle' }) };
}

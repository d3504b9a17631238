// What a process costs, as Linux counts it.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Over its threads, user and system. Finer than the 10 ms ticks of /proc/PID/stat. */
export function cpuMicros(pid: number): number {
  const nanos = (task: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanos(task), 0) / 1000;
}

export function anonymousMiB(pid: number): number {
  return Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export interface Usage {
  millicores: number;
  /** The most of one sample a second. */
  peakMiB: number;
}

export async function watchUsage(pid: number, seconds: number): Promise<Usage> {
  const [startMicros, startMs] = [cpuMicros(pid), performance.now()];
  let peakMiB = 0;
  for (let second = 0; second < seconds; second++) {
    await sleep(1000);
    peakMiB = Math.max(peakMiB, anonymousMiB(pid));
  }
  return { millicores: (cpuMicros(pid) - startMicros) / (performance.now() - startMs), peakMiB };
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

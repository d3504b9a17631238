// What a process costs, measured from within.
import { readFileSync } from 'node:fs';

export interface Usage {
  cores: number;
  /** The most that was resident since the process began. */
  peakMiB: number;
  heapMiB: number;
  /** The longest time between two turns of the event loop. */
  blockMs: number;
  /** The same, counting only the time for which the thread had a core. Other processes do not add to it. */
  busyBlockMs: number;
}

const SAMPLE_MS = 20;
const MIB = 2 ** 20;

const onCoreMs = (): number => Number.parseInt(readFileSync('/proc/thread-self/schedstat', 'latin1'), 10) / 1e6;

/** Each reading covers the time since the one before. */
export function startMeter(): () => Usage {
  let began = { at: performance.now(), cpu: process.cpuUsage() };
  let last = { at: began.at, busy: onCoreMs() };
  let longest = { blockMs: 0, busyBlockMs: 0 };
  setInterval(() => {
    const now = { at: performance.now(), busy: onCoreMs() };
    longest.blockMs = Math.max(longest.blockMs, now.at - last.at);
    longest.busyBlockMs = Math.max(longest.busyBlockMs, now.busy - last.busy);
    last = now;
  }, SAMPLE_MS);
  return () => {
    const { user, system } = process.cpuUsage(began.cpu);
    const usage = {
      cores: (user + system) / 1000 / (performance.now() - began.at),
      peakMiB: process.resourceUsage().maxRSS / 1024,
      heapMiB: process.memoryUsage().heapUsed / MIB,
      ...longest,
    };
    began = { at: performance.now(), cpu: process.cpuUsage() };
    last = { at: began.at, busy: onCoreMs() };
    longest = { blockMs: 0, busyBlockMs: 0 };
    return usage;
  };
}

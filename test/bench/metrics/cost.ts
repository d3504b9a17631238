// Times are CPU time, so other work on the host matters less.
import { setImmediate as yieldToIo } from 'node:timers/promises';

export interface Cost {
  /** Of all threads. */
  totalMs: number;
  /** Of the event loop's thread. */
  longestTurnMs: number;
}

const inMs = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000;

export async function costOf(work: () => unknown): Promise<Cost> {
  await yieldToIo();
  const start = process.cpuUsage();
  let [turnStart, longestTurnMs] = [process.threadCpuUsage(), 0];
  function endTurn(): void {
    longestTurnMs = Math.max(longestTurnMs, inMs(process.threadCpuUsage(turnStart)));
    turnStart = process.threadCpuUsage();
  }
  const timer = setInterval(endTurn, 1);
  await work();
  endTurn();
  clearInterval(timer);
  return { totalMs: inMs(process.cpuUsage(start)), longestTurnMs };
}

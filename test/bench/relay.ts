// One host agent's relay with a whole cluster's streams through it, while the agent runs its own share of the plan.
// Needs agent/install.sh.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { descriptorLimit } from '../../agent/kernel/descriptors.ts';
import { relayCapacity } from '../../agent/listeners/relay.ts';
import { startRealAgent } from './agent/real-agent.ts';
import { createCallers, startFarEnd } from './agent/relayed.ts';
import { type Rig, startDns, until, withRig } from './agent/rig.ts';
import { busiestShares, onLoopback } from './agent/share.ts';
import { describeUsage, printTable, type Row } from './agent/table.ts';
import { anonymousMiB, watchUsage } from './agent/usage.ts';

/** One for each node, or two where the agents are of an older release. */
const STREAMS = [5000, 10_000];
const WATCH_SECONDS = 20;
/** Agents notice a dead route within one round of each other. */
const RUSH_MS = 5000;
const RUSH_LIMIT_MS = 120_000;
const RUSH_STEPS = 100;
const AGENTS_IN_FLOOD = 100;

async function measure(rig: Rig): Promise<Row[]> {
  const [dnsPort, { host }] = [await startDns(rig), await busiestShares(3)];
  const agent = await startRealAgent(rig, 'host', (standIn) => startFarEnd(rig, standIn));
  const { probes, ...pace } = host;
  const add = onLoopback(probes, dnsPort, agent.ports);
  agent.stream.send({ case: 'plan', value: { ...pace, add } });
  const descriptors = descriptorLimit(() => readFileSync(`/proc/${agent.pid}/limits`, 'utf8'));
  const capacity = relayCapacity(descriptors);
  const callers = createCallers(rig, agent.ports.relay);
  const { counts } = callers;
  const rows: Row[] = [{ what: `The most streams with ${descriptors} descriptors`, measured: String(capacity) }];

  async function inRush(count: number, act: () => void): Promise<void> {
    for (let step = 1, done = 0; step <= RUSH_STEPS; step++) {
      for (; done < (count * step) / RUSH_STEPS; done++) act();
      await sleep(RUSH_MS / RUSH_STEPS);
    }
  }

  async function timeUntilOpen(streams: number, start: () => unknown): Promise<number> {
    const startMs = performance.now();
    counts.retried = 0;
    await start();
    await until(`${streams} open streams`, () => counts.open === streams, RUSH_LIMIT_MS);
    return (performance.now() - startMs) / 1000;
  }

  async function closeAll(): Promise<void> {
    callers.closeAll();
    await sleep(3000);
  }

  for (const streams of new Set(STREAMS.map((wanted) => Math.min(wanted, capacity)))) {
    await closeAll();
    const seconds = await timeUntilOpen(streams, () => inRush(streams, callers.add));
    const rush = `all through in ${seconds.toFixed(1)} s, ${counts.retried} retries, ${anonymousMiB(agent.pid).toFixed(1)} MiB`;
    rows.push({ what: `${streams} streams come within ${RUSH_MS / 1000} s`, measured: rush });
    const measured = `${describeUsage(await watchUsage(agent.pid, WATCH_SECONDS))}, ${counts.lost} lost`;
    rows.push({ what: `${streams} streams, steady`, target: 'none lost', measured, met: counts.lost === 0 });
  }

  await closeAll();
  await inRush(capacity, () => callers.flood(1));
  const seconds = await timeUntilOpen(AGENTS_IN_FLOOD, () => Array.from({ length: AGENTS_IN_FLOOD }, callers.add));
  const what = `${AGENTS_IN_FLOOD} agents come after ${capacity} idle connections`;
  rows.push({ what, target: 'within 5 s', measured: `${seconds.toFixed(1)} s`, met: seconds <= 5 });

  const { answeredUs, failed } = agent.takeRuns();
  const measured = `${failed} of ${failed + answeredUs.length} failed, and the slowest took ${(Math.max(...answeredUs) / 1000).toFixed(0)} ms`;
  return [...rows, { what: "The agent's own probes meanwhile", target: 'none fails', measured, met: failed === 0 }];
}

export async function run(): Promise<void> {
  printTable(await withRig(measure));
}

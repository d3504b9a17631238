// What an agent costs while it follows a real plan.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { nodeFlags } from '../programs.ts';
import { startRealAgent } from './real-agent.ts';
import { LOOPBACK, type Rig, startDns } from './rig.ts';
import { busiestShares, onLoopback, type Share } from './share.ts';
import { describeUsage, option, type Row, steadyRow } from './table.ts';
import { anonymousMiB, median, watchUsage } from './usage.ts';

const FLOOR = fileURLToPath(new URL('floor.cjs', import.meta.url));
const SETTLE_MS = 30_000;
const WATCH_SECONDS = 60;
/** As the manifest's readiness probe. */
const READINESS_MS = 5000;
const DAY_MS = 86_400_000;
/** The shortest period that an agent accepts. */
const FAST_ROUND_MS = 20;
/** Copies of the plan that run side by side, so that a day's runs take two minutes. */
const COPIES = 3;

export async function measurePlans(rig: Rig): Promise<Row[]> {
  const [port, small, large] = [await startDns(rig), await busiestShares(3), await busiestShares(5000)];
  async function measure(network: 'pod' | 'host', shares: typeof small, nodes: string): Promise<Row> {
    const agent = await startRealAgent(rig, network);
    const { probes, ...pace } = shares[network];
    agent.stream.send({ case: 'plan', value: { ...pace, add: onLoopback(probes, port, agent.ports) } });
    const ask = (): unknown => fetch(`http://${LOOPBACK}:${agent.ports.health}/readyz`).catch(() => {});
    const kubelet = setInterval(ask, READINESS_MS);
    rig.defer(() => clearInterval(kubelet));
    await sleep(SETTLE_MS);
    agent.takeRuns();
    const usage = await watchUsage(agent.pid, WATCH_SECONDS);
    const { answeredUs, failed } = agent.takeRuns();
    const runs = `${probes.length} probes, ${(answeredUs.length / WATCH_SECONDS).toFixed(1)} runs a second, ${failed} failed`;
    return steadyRow(`Busiest ${network} agent of a ${nodes}-node plan (${runs})`, usage);
  }
  async function measureFloor({ probes, roundMs }: Share): Promise<Row> {
    const perRound = Math.round(probes.reduce((sum, { everyMs }) => sum + roundMs / everyMs, 0));
    const { pid } = rig.start('conda/bin/node', [
      ...nodeFlags('agent'),
      FLOOR,
      ...[port, perRound, roundMs].map(String),
    ]);
    await sleep(SETTLE_MS);
    const what = `The floor for a pod agent of a 3-node plan: bare Node.js sends ${perRound} UDP queries a round`;
    return { what, measured: describeUsage(await watchUsage(pid, WATCH_SECONDS)) };
  }
  return Promise.all([
    measure('pod', large, '5,000'),
    measure('host', large, '5,000'),
    measure('pod', small, '3'),
    measureFloor(small.pod),
  ]);
}

export async function measureDay(rig: Rig, args: string[]): Promise<Row[]> {
  const days = Number(option(args, 'days') ?? 1);
  if (!(days > 0)) throw new Error('--days must be a number above 0.');
  const [port, { pod }] = [await startDns(rig), await busiestShares(3)];
  const agent = await startRealAgent(rig, 'pod');
  const faster = (ms: number): number => Math.ceil((ms * FAST_ROUND_MS) / pod.roundMs);
  const add = Array.from({ length: COPIES }, () => onLoopback(pod.probes, port, agent.ports))
    .flat()
    .map((probe, index) => ({ ...probe, id: index + 1, everyMs: faster(probe.everyMs), firstRunWithinMs: 0 }));
  agent.stream.send({ case: 'plan', value: { add, roundMs: FAST_ROUND_MS, rotationGapMs: 1 } });

  const allRuns = pod.probes.reduce((sum, { everyMs }) => sum + (days * DAY_MS) / everyMs, 0);
  const quarters: number[][] = [[], [], [], []];
  let [runs, failures] = [0, 0];
  while (runs < allRuns) {
    await sleep(500);
    quarters[Math.floor((4 * runs) / allRuns)]?.push(anonymousMiB(agent.pid));
    const { answeredUs, failed } = agent.takeRuns();
    runs += answeredUs.length + failed;
    failures += failed;
  }
  const sizes = quarters.map(median);
  return [
    {
      what: `Anonymous memory by quarter of ${days} accelerated days (${runs} runs, ${failures} failed)`,
      // The first quarter holds the compiler's warm-up.
      target: 'no growth: under 1 MiB from the second to the last',
      measured: `${sizes.map((size) => size.toFixed(1)).join(', ')} MiB`,
      met: (sizes[3] ?? 0) - (sizes[1] ?? 0) < 1,
    },
  ];
}

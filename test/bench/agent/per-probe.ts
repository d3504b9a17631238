// The cost and the accuracy of one DNS probe.
import { setTimeout as sleep } from 'node:timers/promises';
import { Transport } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { dnsperfCpu, dnsperfLatencies, NAME, startBlackbox } from './peers.ts';
import { type RealAgent, startRealAgent } from './real-agent.ts';
import { LOOPBACK, type Rig, startDns, until } from './rig.ts';
import { option, type Row } from './table.ts';
import { anonymousMiB, cpuMicros, median } from './usage.ts';

/** The programs take turns, so that a noisy moment spoils one turn and not one program. */
const TURNS = 3;
const QUIET_TURNS = 7;
/** One round. */
const TURN_SECONDS = 5;
const BUSY_PER_SECOND = 500;
/** Near the pace of a real plan, at which caches are cold and nothing is compiled. */
const QUIET_PER_SECOND = 5;

const idsUpTo = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

/** Each probe runs once a round, as most of a real plan's do, and from a fresh socket. */
function plan({ stream }: RealAgent, port: number, perSecond: number): void {
  const kind = { case: 'dns', value: { transport: Transport.UDP, name: NAME, type: 'A' } } as const;
  const roundMs = 1000 * TURN_SECONDS;
  const probe = { everyMs: roundMs, timeoutMs: 2000, address: LOOPBACK, port, kind };
  stream.send({
    case: 'plan',
    value: { add: idsUpTo(perSecond * TURN_SECONDS).map((id) => ({ ...probe, id })), roundMs },
  });
}

/** From one report to the next. No probe runs between a report and the next batch, so the runs counted are the runs paid for. */
async function agentTurn(agent: RealAgent): Promise<{ cpuUs: number; answeredUs: number[] }> {
  const nextReport = (): Promise<unknown> => until('report', () => agent.stream.ended || agent.stream.received.length);
  agent.takeRuns();
  await nextReport();
  agent.takeRuns();
  const startMicros = cpuMicros(agent.pid);
  await nextReport();
  const { answeredUs, failed } = agent.takeRuns();
  if (failed > 0) throw new Error(`${failed} of the agent's probes failed.`);
  return { cpuUs: (cpuMicros(agent.pid) - startMicros) / answeredUs.length, answeredUs };
}

function cpuRow(pace: string, agentUs: number[], blackboxUs: number[], times?: number): Row {
  const [ours, theirs] = [median(agentUs), median(blackboxUs)];
  return {
    what: `CPU per DNS probe against blackbox_exporter, ${pace}`,
    target: times ? `at most 1/${times}` : undefined,
    measured: `${ours.toFixed(0)} µs against ${theirs.toFixed(0)} µs: 1/${(theirs / ours).toFixed(1)}`,
    met: times ? times * ours <= theirs : undefined,
  };
}

export async function measureCpu(rig: Rig, args: string[]): Promise<Row[]> {
  const perSecond = Number(option(args, 'rate') ?? BUSY_PER_SECOND);
  if (!Number.isInteger(perSecond) || perSecond < 10) throw new Error('--rate must be a whole number from 10 up.');
  const port = await startDns(rig);
  const [agent, blackbox] = [await startRealAgent(rig, 'pod'), await startBlackbox(rig, port)];
  plan(agent, port, perSecond);
  await blackbox.probe(perSecond, 2);
  await sleep(8000);
  const [agentUs, blackboxUs]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < TURNS; turn++) {
    agentUs.push((await agentTurn(agent)).cpuUs);
    blackboxUs.push(await blackbox.probe(perSecond, TURN_SECONDS - 1));
  }
  const memory = `agent ${anonymousMiB(agent.pid).toFixed(1)} MiB, blackbox_exporter ${blackbox.anonymousMiB().toFixed(1)} MiB`;
  agent.stream.send({ case: 'plan', value: { remove: idsUpTo(perSecond * TURN_SECONDS) } });
  const floorUs = await dnsperfCpu(rig, port, 3);
  return [
    cpuRow(`${perSecond} a second`, agentUs, blackboxUs, 5),
    { what: 'The floor: dnsperf, unpaced on one socket', measured: `${floorUs.toFixed(0)} µs` },
    { what: 'Anonymous memory under that load', measured: memory },
  ];
}

export async function measureLatency(rig: Rig): Promise<Row[]> {
  const port = await startDns(rig);
  const [agent, blackbox] = [await startRealAgent(rig, 'pod'), await startBlackbox(rig, port)];
  plan(agent, port, QUIET_PER_SECOND);
  await blackbox.probe(QUIET_PER_SECOND, 6);
  const [ours, theirs, agentUs, blackboxUs]: [number[], number[], number[], number[]] = [[], [], [], []];
  const batchedUs: number[] = [];
  for (let turn = 0; turn < QUIET_TURNS; turn++) {
    const [{ answeredUs, cpuUs }, cpu] = await Promise.all([
      agentTurn(agent),
      blackbox.probe(QUIET_PER_SECOND, TURN_SECONDS),
    ]);
    ours.push(...answeredUs);
    agentUs.push(cpuUs);
    blackboxUs.push(cpu);
    theirs.push(...(await dnsperfLatencies(rig, port, QUIET_PER_SECOND, TURN_SECONDS - 1)));
    batchedUs.push(await blackbox.probeInRow(QUIET_PER_SECOND * TURN_SECONDS));
  }
  const [ourMs, theirMs] = [median(ours) / 1000, median(theirs) / 1000];
  return [
    {
      what: `Median latency against dnsperf's, ${QUIET_PER_SECOND} a second`,
      target: 'within 0.3 ms',
      measured: `${ourMs.toFixed(2)} ms against ${theirMs.toFixed(2)} ms`,
      met: Math.abs(ourMs - theirMs) <= 0.3,
    },
    cpuRow(`${QUIET_PER_SECOND} a second`, agentUs, blackboxUs, 3),
    cpuRow('if it too were scraped in one batch a round', agentUs, batchedUs),
  ];
}

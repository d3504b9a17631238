// Plays the agents' streams and schedules, and keeps what the aggregator knows of each.

import { groupBy } from '../../core/basics/collections.ts';
import type { AgentState } from '../../core/cluster/agent-state.ts';
import { agentId } from '../../core/cluster/origin.ts';
import type { Settings } from '../../core/cluster/settings.ts';
import { isLocal, isPacedCentrally, sameTarget, timeoutOf } from '../../core/kinds/traits.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { RUN_GAPS_PER_TIMEOUT } from '../../core/probes/burst.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import { type AgentProbe, isSparse, type PlannedProbe } from '../../core/probes/probe.ts';
import { type Agent, MTU, PORTS } from './cluster.ts';
import { resolvConf } from './dns.ts';
import type { Network } from './network.ts';
import { runProbe } from './probes.ts';
import type { Result } from './result.ts';
import { bestRoute, routeWorks } from './routes.ts';

const DEAD_ROUTE_NOTICED_MS = 5000;
const SILENT_AFTER_ROUNDS = 2.2;
const TASK_SLACK_MS = 1500;
const FIRST_RUN_WITHIN_MS = 1000;
const REPORT_AFTER_BATCH_MS = 20;
const DRIFT = 0.08;
const CHANCE_TO_TURN = 1 / 8;

interface Job {
  probe: AgentProbe;
  everyMs: number;
  rotating: boolean;
  /** By its stream's clock. */
  dueMs: number;
  passed?: boolean;
}

interface Stream {
  agent: Agent;
  state: AgentState;
  /** Set while nothing gets through. */
  stalledSince?: number;
  plan?: Plan;
  jobs: Map<string, Job>;
  /** Moves by one round on each beat. */
  clockMs: number;
  /** How many rotating probes the latest beat could run. */
  turns: number;
  /** Ends the tasks that never arrived. */
  lostTasks: Set<() => void>;
  outbox: [AgentProbe, Outcome][];
}

export interface Agents {
  /** The same list until something other than a time changes. */
  states(): AgentState[];
  /** Connects and disconnects agents, as the network now allows. */
  connect(): void;
  assign(plan: Plan): void;
  run(probe: AgentProbe, done: (outcome?: Outcome) => void): void;
}

/** Calls back when the run would end. */
export function finish(network: Network, result: Result, timeoutMs: number, done: (outcome: Outcome) => void): void {
  const { clock } = network.cluster;
  const { delayMs = 0, ...rest } = result;
  const outcome = { ...rest, at: clock.now(), rttMs: result.ending === 'timeout' ? timeoutMs : 1 + delayMs };
  const { runs = 0, lost = 0 } = result.more?.burst ?? {};
  clock.after((runs * timeoutMs) / RUN_GAPS_PER_TIMEOUT + (lost > 0 ? timeoutMs : outcome.rttMs), () => done(outcome));
}

export function createAgents(
  network: Network,
  settings: Settings,
  record: (probe: AgentProbe, outcome: Outcome) => void,
): Agents {
  const { cluster, random } = network;
  const { clock } = cluster;
  const states = new Map<string, AgentState>();
  const streams = new Map<string, Stream>();
  let listed: AgentState[] | undefined;
  let shared: { plan: Plan; shares: Map<string, PlannedProbe[]> } | undefined;

  const runs = ({ process, pod }: Agent): boolean =>
    process === 'running' && cluster.machines.get(pod.node)?.downSince === undefined;
  const isOpen = (stream: Stream): boolean => streams.get(agentId(stream.state)) === stream;
  const carries = ({ agent, state }: Stream): boolean => runs(agent) && routeWorks(network, state, state.route);

  function flush(stream: Stream): boolean {
    if (!isOpen(stream) || !carries(stream)) return false;
    stream.state.lastHeardAt = clock.now();
    for (const [probe, outcome] of stream.outbox.splice(0)) record(probe, outcome);
    return true;
  }

  function runJob(stream: Stream, job: Job): void {
    const planned = (): boolean => isOpen(stream) && stream.jobs.get(job.probe.id) === job;
    if (!planned() || !runs(stream.agent)) return;
    finish(network, runProbe(network, job.probe), timeoutOf(job.probe, settings), (outcome) => {
      // An agent that was paused meanwhile knows that its run says nothing.
      if (!planned() || !runs(stream.agent)) return;
      stream.outbox.push([job.probe, outcome]);
      // A repeated success waits for the round's report.
      const passed = outcome.ending === 'answered';
      if (!passed || !job.passed) flush(stream);
      job.passed = passed;
    });
  }

  /** Runs all that is due as one batch, and reports. The phase wanders as in agent/schedule/beat.ts. */
  function beat(stream: Stream, drift: number): void {
    if (!isOpen(stream)) return;
    const { roundMs } = settings;
    stream.clockMs += roundMs;
    const due = [...stream.jobs.values()].filter(({ dueMs }) => dueMs <= stream.clockMs);
    const perBeat = roundMs / (stream.plan?.rotationGapMs || 1);
    stream.turns = (stream.turns % 1) + perBeat;
    const turns = due.filter(({ rotating }) => rotating).sort((a, b) => a.dueMs - b.dueMs);
    for (const job of [...due.filter(({ rotating }) => !rotating), ...turns.slice(0, Math.floor(stream.turns))]) {
      job.dueMs = stream.clockMs + job.everyMs;
      runJob(stream, job);
    }
    clock.after(REPORT_AFTER_BATCH_MS, () => flush(stream));
    clock.after(roundMs * (1 + drift), () => beat(stream, random() < CHANCE_TO_TURN ? -drift : drift));
  }

  function open(agent: Agent): void {
    const route = bestRoute(network, agent.pod);
    if (!route) return;
    const { node, network: own, uid: podUid } = agent.pod;
    const files = { resolvConf: resolvConf(network, agent.pod), hostsFile: '' };
    const state: AgentState = {
      ...{ node, network: own, podUid, version: 'model', route, reporting: true, saidGoodbye: false },
      facts: {
        identity: cluster.layout.identities ? agent.pod.name : undefined,
        ...files,
        echoPort: PORTS.echo,
        listenErrors: [],
        relayFull: false,
        probeLevel: cluster.layout.oldAgents ? 0 : 3,
        mtu: cluster.layout.oldAgents ? 0 : MTU,
      },
      lastHeardAt: clock.now(),
      loopDelayMs: 0,
    };
    const stream: Stream = { agent, state, jobs: new Map(), clockMs: 0, turns: 0, lostTasks: new Set(), outbox: [] };
    for (const end of streams.get(agentId(state))?.lostTasks ?? []) end();
    states.set(agentId(state), state);
    streams.set(agentId(state), stream);
    listed = undefined;
    clock.after(random() * settings.roundMs, () => beat(stream, random() < 0.5 ? DRIFT : -DRIFT));
  }

  function close({ state }: Stream, saidGoodbye: boolean): void {
    const lastHeardAt = saidGoodbye ? clock.now() : state.lastHeardAt;
    states.set(agentId(state), { ...state, reporting: false, saidGoodbye, lastHeardAt });
    streams.delete(agentId(state));
    listed = undefined;
  }

  function watch(stream: Stream, current: Agent | undefined): void {
    const { agent, state } = stream;
    const ended = agent !== current || agent.process === 'stopped';
    if (ended && routeWorks(network, state, state.route)) {
      close(stream, true);
      return;
    }
    stream.stalledSince = carries(stream) ? undefined : (stream.stalledSince ?? clock.now());
    const noticed = clock.now() - (stream.stalledSince ?? clock.now()) >= DEAD_ROUTE_NOTICED_MS;
    if (clock.now() - state.lastHeardAt > SILENT_AFTER_ROUNDS * settings.roundMs) close(stream, false);
    else if (noticed && current && runs(current)) open(current);
  }

  return {
    states() {
      listed ??= [...states.values()];
      return listed;
    },
    connect() {
      for (const [id, stream] of streams) watch(stream, cluster.agents.get(id));
      for (const [id, agent] of cluster.agents) if (!streams.has(id) && runs(agent)) open(agent);
    },
    assign(plan) {
      if (shared?.plan !== plan) shared = { plan, shares: groupBy(plan.groups.flat(), ({ probe }) => agentId(probe)) };
      for (const [id, stream] of streams) {
        if (stream.plan === plan || !carries(stream)) continue;
        const held = stream.jobs;
        const firstRunMs = held.size === 0 ? 1 : random() * FIRST_RUN_WITHIN_MS;
        stream.plan = plan;
        stream.jobs = new Map();
        for (const { probe, everyMs, rotating } of shared.shares.get(id) ?? []) {
          if (isLocal(probe) || isPacedCentrally(probe)) continue;
          const old = held.get(probe.id);
          if (old?.everyMs === everyMs && sameTarget(old.probe, probe)) {
            stream.jobs.set(probe.id, old);
            continue;
          }
          const job = { probe, everyMs, rotating, dueMs: stream.clockMs + random() * everyMs };
          stream.jobs.set(probe.id, job);
          if (isSparse(job, settings)) continue;
          if (rotating) job.dueMs = 0;
          else clock.after(firstRunMs, () => runJob(stream, job));
        }
      }
    },
    run(probe, done) {
      const stream = streams.get(agentId(probe));
      const timeoutMs = timeoutOf(probe, settings);
      if (!stream) return clock.after(0, done);
      if (!carries(stream)) {
        const end = (): void => void (stream.lostTasks.delete(end) && done());
        stream.lostTasks.add(end);
        return clock.after(timeoutMs + TASK_SLACK_MS, end);
      }
      // The task's way down.
      clock.after(1, () =>
        finish(network, runProbe(network, probe), timeoutMs, (outcome) => done(flush(stream) ? outcome : undefined)),
      );
    },
  };
}

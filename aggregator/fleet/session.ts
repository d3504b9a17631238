// One agent's stream: the plan that it holds, its tasks under way, and the ids that stand for both.
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { Settings } from '../../core/cluster/settings.ts';
import type { RecordOutcome } from '../../core/evidence/store.ts';
import { sameTarget, timeoutOf } from '../../core/kinds/traits.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import { type AgentProbe, hasRandomLabel, isSparse, type PlannedProbe } from '../../core/probes/probe.ts';
import { type Reply, replyOf } from '../../core/wire/replies.ts';
import { decodeResult, encodeProbe } from '../../core/wire/wire.ts';
import * as pb from '../../proto/gen/whydns/v1/agent_pb.ts';

export interface Assignment {
  probes: (PlannedProbe & { probe: AgentProbe })[];
  rotationGapMs: number;
  reconnectWithinMs?: number;
  settings: Settings;
}

export interface Session {
  /** Sends only what differs from the plan that the agent holds. */
  assign(assignment: Assignment): void;
  /** Undefined where the agent gave no result, or one that says nothing about the network. */
  run(probe: AgentProbe, timeoutMs: number): Promise<Outcome | undefined>;
  sendDirectory(directory: pb.Directory): void;
  receive(report: pb.Report, receivedAt: number): void;
  end(): void;
}

interface Held {
  probe: AgentProbe;
  everyMs: number;
  timeoutMs: number;
  /** What "unchanged" repeats. */
  last: Reply | undefined;
  series: ReturnType<RecordOutcome>;
}

// Keeps a message far below the size limit.
const PROBES_PER_MESSAGE = 500;
// For a task's way down, its wait in the agent's queue, and the result's way up.
const TASK_SLACK_MS = 1500;

function inParts<T>(items: T[]): T[][] {
  const count = Math.ceil(items.length / PROBES_PER_MESSAGE);
  return Array.from({ length: count }, (_, part) =>
    items.slice(part * PROBES_PER_MESSAGE, (part + 1) * PROBES_PER_MESSAGE),
  );
}

function answered(at: number, rttMs: number, { answer, host, more, detail }: Reply): Outcome {
  return { at, ending: 'answered', rttMs, answer, host, more, detail };
}

/** Whether other agents are likely to get the same reply. */
const hasCommonReply = (probe: AgentProbe): boolean =>
  probe.kind === 'dns'
    ? !hasRandomLabel(probe) && probe.purpose !== 'service' && probe.purpose !== 'node-name'
    : probe.kind !== 'inspect' && probe.kind !== 'reload';

export function createSession(write: (message: pb.ExchangeResponse) => void, onOutcome: RecordOutcome): Session {
  const byWireId = new Map<number, Held>();
  const tasks = new Map<number, { probe: AgentProbe; finish(outcome?: Outcome): void }>();
  let unsentTasks: pb.Probe[] = [];
  let lastWireId = 0;
  let pace = '';

  const send = (message: MessageInitShape<typeof pb.ExchangeResponseSchema>['message']): void =>
    write(create(pb.ExchangeResponseSchema, { message }));

  function sendTasks(): void {
    for (const probes of inParts(unsentTasks)) send({ case: 'task', value: { probes } });
    unsentTasks = [];
  }

  return {
    assign({ probes, rotationGapMs, reconnectWithinMs, settings }) {
      const add: pb.Probe[] = [];
      const stale = new Set(byWireId.keys());
      const wireIds = new Map(Array.from(byWireId, ([wireId, { probe }]) => [probe.id, wireId]));
      for (const planned of probes) {
        const { probe, everyMs, rotating } = planned;
        const timeoutMs = timeoutOf(probe, settings);
        const wireId = wireIds.get(probe.id) ?? 0;
        const held = byWireId.get(wireId);
        if (held?.everyMs === everyMs && held.timeoutMs === timeoutMs && sameTarget(held.probe, probe)) {
          held.probe = probe;
          stale.delete(wireId);
          continue;
        }
        byWireId.set(++lastWireId, { probe, everyMs, timeoutMs, last: undefined, series: undefined });
        wireIds.set(probe.id, lastWireId);
        const firstRunWithinMs = isSparse(planned, settings) ? everyMs : 0;
        add.push(encodeProbe(probe, { id: lastWireId, timeoutMs, everyMs, rotating, firstRunWithinMs }));
      }
      for (const wireId of stale) byWireId.delete(wireId);

      const { roundMs } = settings;
      const newPace = `${roundMs} ${rotationGapMs} ${reconnectWithinMs}`;
      // The agent takes what was added last first, so the parts go down in reverse.
      const parts = inParts(add).reverse();
      if (parts.length === 0 && (stale.size > 0 || newPace !== pace)) parts.push([]);
      pace = newPace;
      for (const [index, part] of parts.entries()) {
        send({
          case: 'plan',
          value: { add: part, remove: index === 0 ? [...stale] : [], roundMs, rotationGapMs, reconnectWithinMs },
        });
      }
    },

    run(probe, timeoutMs) {
      const id = ++lastWireId;
      const task = encodeProbe(probe, { id, timeoutMs });
      if (unsentTasks.push(task) === 1) setImmediate(sendTasks);
      return new Promise((resolve) => {
        const finish = (outcome?: Outcome): void => {
          clearTimeout(timer);
          tasks.delete(id);
          resolve(outcome);
        };
        const timer = setTimeout(finish, task.runs * task.runGapMs + timeoutMs + TASK_SLACK_MS);
        tasks.set(id, { probe, finish });
      });
    },

    sendDirectory: (value) => send({ case: 'directory', value }),

    receive(report, receivedAt) {
      for (const result of report.results) {
        const held = byWireId.get(result.probeId);
        const task = tasks.get(result.probeId);
        const probe = (held ?? task)?.probe;
        if (!probe) continue;
        let outcome = decodeResult(result, receivedAt);
        if (outcome?.ending === 'answered') {
          const reply = replyOf(outcome, hasCommonReply(probe));
          outcome = answered(outcome.at, outcome.rttMs, reply);
          if (held) held.last = reply;
        }
        task?.finish(outcome);
        if (held && outcome) held.series = onOutcome(probe, outcome, held.series);
      }
      const { unchangedIds, unchangedAgeMs, unchangedRttUs } = report;
      for (let index = 0; index < unchangedIds.length; index++) {
        const held = byWireId.get(unchangedIds[index] ?? 0);
        if (!held?.last) continue;
        const at = receivedAt - (unchangedAgeMs[index] ?? 0);
        const series = onOutcome(held.probe, answered(at, (unchangedRttUs[index] ?? 0) / 1000, held.last), held.series);
        if (series !== held.series) held.series = series;
      }
    },

    end() {
      unsentTasks = [];
      for (const { finish } of tasks.values()) finish();
    },
  };
}

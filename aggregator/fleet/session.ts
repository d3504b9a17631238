// One agent's stream: the plan that it holds, its tasks under way, and the ids that stand for both.
import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { Settings } from '../../core/cluster/settings.ts';
import { sameTarget, timeoutOf } from '../../core/kinds/traits.ts';
import type { Outcome } from '../../core/probes/outcome.ts';
import { type AgentProbe, isSparse, type PlannedProbe } from '../../core/probes/probe.ts';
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
  wireId: number;
  planned: Assignment['probes'][number];
  timeoutMs: number;
  /** What "unchanged" repeats. */
  last: Outcome | undefined;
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

export function createSession(
  write: (message: pb.ExchangeResponse) => void,
  onOutcome: (probe: AgentProbe, outcome: Outcome) => void,
): Session {
  const byProbeId = new Map<string, Held>();
  const byWireId = new Map<number, Held>();
  const tasks = new Map<number, (outcome?: Outcome) => void>();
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
      for (const planned of probes) {
        const { probe, everyMs, rotating } = planned;
        const timeoutMs = timeoutOf(probe, settings);
        const held = byProbeId.get(probe.id);
        if (
          held?.planned.everyMs === everyMs &&
          held.timeoutMs === timeoutMs &&
          sameTarget(held.planned.probe, probe)
        ) {
          held.planned = planned;
          stale.delete(held.wireId);
          continue;
        }
        const fresh = { wireId: ++lastWireId, planned, timeoutMs, last: undefined };
        byProbeId.set(probe.id, fresh);
        byWireId.set(fresh.wireId, fresh);
        const firstRunWithinMs = isSparse(planned, settings) ? everyMs : 0;
        add.push(encodeProbe(probe, { id: fresh.wireId, timeoutMs, everyMs, rotating, firstRunWithinMs }));
      }
      for (const wireId of stale) {
        const id = byWireId.get(wireId)?.planned.probe.id ?? '';
        if (byProbeId.get(id)?.wireId === wireId) byProbeId.delete(id);
        byWireId.delete(wireId);
      }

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
        tasks.set(id, finish);
      });
    },

    sendDirectory: (value) => send({ case: 'directory', value }),

    receive(report, receivedAt) {
      for (const result of report.results) {
        const outcome = decodeResult(result, receivedAt);
        tasks.get(result.probeId)?.(outcome);
        const held = byWireId.get(result.probeId);
        if (!held || !outcome) continue;
        if (outcome.ending === 'answered') held.last = outcome;
        onOutcome(held.planned.probe, outcome);
      }
      for (const [index, wireId] of report.unchangedIds.entries()) {
        const held = byWireId.get(wireId);
        if (!held?.last) continue;
        const at = receivedAt - (report.unchangedAgeMs[index] ?? 0);
        const rttMs = (report.unchangedRttUs[index] ?? 0) / 1000;
        const { ending, answer, host, more, detail } = held.last;
        onOutcome(held.planned.probe, { at, ending, rttMs, answer, host, more, detail });
      }
    },

    end() {
      unsentTasks = [];
      for (const finish of tasks.values()) finish();
    },
  };
}

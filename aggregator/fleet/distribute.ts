import { groupBy } from '../../core/basics/collections.ts';
import { areSame } from '../../core/basics/memo.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import { comebackMs } from '../../core/cluster/comeback.ts';
import { agentId } from '../../core/cluster/origin.ts';
import { lastSampledAt } from '../../core/evidence/series.ts';
import type { Snapshot } from '../../core/evidence/snapshot.ts';
import { isPacedCentrally } from '../../core/kinds/traits.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { followGroups, type Group } from '../../core/probes/groups.ts';
import type { PlannedProbe } from '../../core/probes/probe.ts';
import type { Directory } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Fleet } from './fleet.ts';
import type { Assignment, Session } from './session.ts';

type Share = Readonly<Assignment['probes']>;

export type Distribute = (plan: Plan, snapshot: Snapshot, directory: Directory) => Steps;

// Their messages are encoded and sent after the step, and that takes longer than the step itself.
const AGENTS_PER_STEP = 50;
// Each change of the time for coming back goes to every agent.
const RECONNECT_TOLERANCE = 0.25;

const runsOnAgent = (planned: PlannedProbe): planned is Share[number] => !isPacedCentrally(planned.probe);

/** Most groups are one agent's whole, and serve as its share as they are. */
function byAgent(group: Group): Iterable<[agent: string, share: Share]> {
  const [first] = group;
  const isAlike = ({ probe }: PlannedProbe): boolean =>
    probe.node === first?.probe.node && probe.network === first.probe.network;
  if (first && group.every(runsOnAgent) && group.every(isAlike)) return [[agentId(first.probe), group]];
  return groupBy(group.filter(runsOnAgent), ({ probe }) => agentId(probe));
}

function longestWaitingFirst<T>(items: T[], lastRunAt: (item: T) => number): T[] {
  const timed = items.map((item) => ({ item, at: lastRunAt(item) }));
  return timed.sort((a, b) => a.at - b.at).map(({ item }) => item);
}

/** Keeps each connected agent supplied with its share of the plan, and with the directory. */
export function createDistributor(fleet: Fleet): Distribute {
  const sent = new WeakMap<Session, Directory>();
  const shares = new Map<string, Map<Group, Share>>();
  const changed = new Set<string>();
  const changesOf = followGroups();
  let adopted: Plan | undefined;
  let reconnectWithinMs = 0;
  let toldToAll: unknown[] | undefined;

  function* adopt(plan: Plan): Steps {
    const { added, removed } = changesOf(plan.groups);
    yield* visit(removed, (group) => {
      for (const [id] of byAgent(group)) {
        shares.get(id)?.delete(group);
        if (shares.get(id)?.size === 0) shares.delete(id);
        changed.add(id);
      }
    });
    yield* visit(added, (group) => {
      for (const [id, share] of byAgent(group)) {
        shares.set(id, (shares.get(id) ?? new Map<Group, Share>()).set(group, share));
        changed.add(id);
      }
    });
    adopted = plan;
  }

  return function* (plan, { settings, series, inventory }, directory) {
    if (adopted !== plan) yield* adopt(plan);
    const { rotationGapMs } = plan;
    const fittingMs = comebackMs(inventory);
    if (Math.abs(fittingMs - reconnectWithinMs) > RECONNECT_TOLERANCE * reconnectWithinMs)
      reconnectWithinMs = fittingMs;
    const common = [rotationGapMs, reconnectWithinMs, settings, directory];
    for (const id of fleet.takeArrivals()) changed.add(id);
    const due = areSame(toldToAll, common) ? [...changed] : [...fleet.sessions.keys()];
    toldToAll = common;
    changed.clear();
    function lastRunAt({ probe }: Share[number]): number {
      const known = series.get(probe.id);
      return (known && lastSampledAt(known)) ?? 0;
    }
    let assigned = 0;
    for (const id of due) {
      const session = fleet.sessions.get(id)?.session;
      if (!session) continue;
      const has = sent.get(session);
      if (has !== directory) session.sendDirectory(directory);
      sent.set(session, directory);
      const share = [...(shares.get(id)?.values() ?? [])].flat();
      // After a reconnection the rotation goes on where it was, with what has waited longest.
      const probes = has ? share : longestWaitingFirst(share, lastRunAt);
      session.assign({ probes, rotationGapMs, reconnectWithinMs, settings });
      if (++assigned % AGENTS_PER_STEP === 0) yield;
    }
  };
}

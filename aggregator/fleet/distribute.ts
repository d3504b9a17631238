import { groupBy } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import { comebackMs } from '../../core/cluster/comeback.ts';
import { agentId } from '../../core/cluster/origin.ts';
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

/** Keeps each connected agent supplied with its share of the plan, and with the directory. */
export function createDistributor(fleet: Fleet): Distribute {
  const sent = new WeakMap<Session, { pace: string; directory: Directory; settings: Snapshot['settings'] }>();
  const shares = new Map<string, Map<Group, Share>>();
  const changed = new Set<string>();
  const changesOf = followGroups();
  let adopted: Plan | undefined;
  let reconnectWithinMs = 0;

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
    const pace = `${rotationGapMs} ${reconnectWithinMs}`;
    const lastRunAt = ({ probe }: Share[number]): number => series.get(probe.id)?.samples.at(-1)?.at ?? 0;
    let assigned = 0;
    for (const [id, { session }] of fleet.sessions) {
      const has = sent.get(session);
      const isCurrent = has?.pace === pace && has.settings === settings && !changed.has(id);
      if (isCurrent && has.directory === directory) continue;
      if (has?.directory !== directory) session.sendDirectory(directory);
      sent.set(session, { pace, directory, settings });
      const share = [...(shares.get(id)?.values() ?? [])].flat();
      // After a reconnection the rotation goes on where it was, with what has waited longest.
      const probes = has ? share : share.sort((a, b) => lastRunAt(a) - lastRunAt(b));
      session.assign({ probes, rotationGapMs, reconnectWithinMs, settings });
      if (++assigned % AGENTS_PER_STEP === 0) yield;
    }
    changed.clear();
  };
}

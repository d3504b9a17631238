import type { Directory } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { groupBy } from '../collections.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { followGroups, type Group } from '../plan/groups.ts';
import type { Plan } from '../plan/plan.ts';
import { agentId, isPacedCentrally } from '../plan/probe.ts';
import { type Steps, visit } from '../steps.ts';
import type { Fleet } from './fleet.ts';
import type { Assignment, Session } from './session.ts';

type Share = Assignment['probes'];

export type Distribute = (plan: Plan, snapshot: Snapshot, directory: Directory) => Steps;

// Their messages are encoded and sent after the step, and that takes longer than the step itself.
const AGENTS_PER_STEP = 50;
// Handshakes cost about this much, so a fleet that comes back within this a head does not swamp us.
const RECONNECT_MS_PER_AGENT = 3;

const byAgent = (group: Group): Map<string, Share> =>
  groupBy(
    group.filter((each): each is Share[number] => !isPacedCentrally(each.probe)),
    ({ probe }) => agentId(probe),
  );

/** Keeps each connected agent supplied with its share of the plan, and with the directory. */
export function createDistributor(fleet: Fleet): Distribute {
  const sent = new WeakMap<Session, { pace: string; directory: Directory; settings: Snapshot['settings'] }>();
  const shares = new Map<string, Map<Group, Share>>();
  const changed = new Set<string>();
  const changesOf = followGroups();
  let adopted: Plan | undefined;

  function* adopt(plan: Plan): Steps {
    const { added, removed } = changesOf(plan.groups);
    yield* visit(removed, (group) => {
      for (const id of byAgent(group).keys()) {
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
    // A power of two, so that it seldom has to be sent again.
    const reconnectWithinMs = RECONNECT_MS_PER_AGENT * 2 ** Math.round(Math.log2(2 * inventory.nodes.length || 1));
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

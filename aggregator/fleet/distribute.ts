import type { Directory } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { groupBy } from '../collections.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import type { Plan } from '../plan/plan.ts';
import { agentId, isPacedCentrally } from '../plan/probe.ts';
import type { Fleet } from './fleet.ts';
import type { Assignment, Session } from './session.ts';

type Share = Assignment['probes'];

/** Keeps each connected agent supplied with its share of the plan, and with the directory. */
export function createDistributor(fleet: Fleet): (plan: Plan, snapshot: Snapshot, directory: Directory) => void {
  const sent = new WeakMap<Session, { plan: Plan; directory: Directory }>();
  let shared: { plan: Plan; shares: Map<string, Share> } | undefined;

  return (plan, { settings, series }, directory) => {
    if (shared?.plan !== plan) {
      const forAgents = plan.probes.filter((each): each is Share[number] => !isPacedCentrally(each.probe));
      shared = { plan, shares: groupBy(forAgents, ({ probe }) => agentId(probe)) };
    }
    const lastRunAt = ({ probe }: Share[number]): number => series.get(probe.id)?.samples.at(-1)?.at ?? 0;
    for (const [id, { session }] of fleet.sessions) {
      const has = sent.get(session);
      if (has?.directory !== directory) session.sendDirectory(directory);
      if (has?.plan !== plan) {
        const share = shared.shares.get(id) ?? [];
        // After a reconnection the rotation goes on where it was, with what has waited longest.
        const probes = has ? share : share.toSorted((a, b) => lastRunAt(a) - lastRunAt(b));
        session.assign({ probes, rotationGapMs: plan.rotationGapMs, settings });
      }
      if (has?.plan !== plan || has.directory !== directory) sent.set(session, { plan, directory });
    }
  };
}

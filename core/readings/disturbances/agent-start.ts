// An agent is silent for a while when it starts, when it is replaced, and when the aggregator restarts.
import { comebackMs } from '../../cluster/comeback.ts';
import type { Member } from '../../topology/topology.ts';
import { LEDGER, msSince, roundsSince, type Scene } from '../base/scene.ts';

// Even a sweep gives a pod this long to start or to be replaced, unless it shows an error.
const NORMAL_START_ROUNDS = 6;
// A new aggregator may have a new CA, which a kubelet takes up to 90 s to deliver to its agents.
const FIRST_CONTACT_ROUNDS = 20;

export function problemOf({ inventory }: Scene, { pod, network }: Member): string | undefined {
  return pod ? pod.problem : inventory.daemonSetProblems[network];
}

export function silentForMs(scene: Scene, { node, state }: Member): number {
  const nodeReadyAt = scene.topology.nodes.get(node)?.readySince ?? 0;
  return msSince(scene, Math.max(state?.lastHeardAt ?? 0, nodeReadyAt, scene[LEDGER].startedAt));
}

export function mayBeStarting(scene: Scene, member: Member): boolean {
  const { pod, state } = member;
  // After the aggregator's start an agent waits its turn, and waits again if it finds the aggregator busy.
  const missingMs = silentForMs(scene, member) - (state ? 0 : 2 * comebackMs(scene.inventory));
  if (!scene[LEDGER].sweep) return missingMs < scene.settings.nodeGraceMs;
  const isBeingReplaced = !state || state.saidGoodbye || pod?.uid !== state.podUid;
  return isBeingReplaced && missingMs < NORMAL_START_ROUNDS * scene.settings.roundMs && !problemOf(scene, member);
}

/** Whether the agent has been heard before, or has had the time to find this aggregator. */
export function couldHaveReported(scene: Scene, { state }: Member): boolean {
  return state !== undefined || roundsSince(scene, scene[LEDGER].startedAt) > FIRST_CONTACT_ROUNDS;
}

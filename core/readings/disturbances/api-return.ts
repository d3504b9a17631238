// What Kubernetes gets wrong for a while after an absence of its API server.
import type { Snapshot } from '../../evidence/snapshot.ts';
import { LEDGER, type Scene } from '../base/scene.ts';
import { pending, remark } from '../base/verdict.ts';
import type { Disturbance } from './disturbance.ts';

// A client backs off for up to a minute to watch, and again to list.
const CATCH_UP_MS = 120_000;

type Known = Pick<Snapshot, 'inventory' | 'agents'>;

const isCatchingUp = ({ inventory }: Known, now: number): boolean =>
  now - (inventory.regainedAt ?? -Infinity) < CATCH_UP_MS;

/** Running nodes are called NotReady until their kubelets have been heard. Meanwhile they are not probed. */
export function nodesThatOnlySeemDown(known: Known, now: number): string[] {
  const { agents, inventory } = known;
  const notReady = inventory.nodes.filter(({ ready }) => !ready).map(({ name }) => name);
  const counts = (nodes: string[]): boolean => nodes.length * 2 > inventory.nodes.length || isCatchingUp(known, now);
  if (notReady.length === 0 || !counts(notReady)) return [];
  const running = new Set(agents.filter(({ reporting }) => reporting).map(({ node }) => node));
  const nodes = notReady.filter((name) => running.has(name));
  return counts(nodes) ? nodes : [];
}

/** Whether the API server is out of the aggregator's reach, or the cluster is still catching up with its return. */
export function isApiUnsettled(scene: Scene): boolean {
  return scene.inventory.staleSince !== undefined || isCatchingUp(scene, scene[LEDGER].now);
}

function leftOut(scene: Scene): string[] {
  const { now, shared } = scene[LEDGER];
  const make = (): string[] => (isCatchingUp(scene, now) ? nodesThatOnlySeemDown(scene, now) : []);
  return shared.one({ key: 'left out', inputs: [], make });
}

/** With running nodes left out of the plan, the blame would fall on whichever nodes remain. */
export const apiIsBack: Disturbance = {
  voids(scene) {
    const nodes = leftOut(scene);
    const reason =
      'The API server has just come back, and Kubernetes calls these running nodes NotReady. Verdicts wait for them, for two minutes at most.';
    return nodes.length > 0 ? remark({ check: 'new faults', reason, nodes }) : [];
  },
  holdsBack(scene, verdict, basis) {
    if (verdict.state !== 'present' || verdict.severity === 'info' || basis === 'inventory') return undefined;
    return leftOut(scene).length > 0 ? [{ ...verdict, state: 'withheld' }] : undefined;
  },
};

export const rulesMayLag: Disturbance = {
  holdsBack(scene, verdict, basis) {
    if (verdict.state !== 'present' || basis !== 'service-rules' || !isCatchingUp(scene, scene[LEDGER].now))
      return undefined;
    const reason =
      'A Service or the Service proxy fails there. The API server has just come back, so the rules may still be catching up.';
    const { claims, nodes = [] } = verdict;
    // The failures stay pending, so that a sweep waits for the rules to catch up.
    return [
      { state: 'withheld', claims: [] },
      ...pending(claims),
      ...remark({ check: 'Service rules', reason, nodes }),
    ];
  },
};

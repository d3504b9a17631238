// The first episode of a fault is often over before any control has run. Which paths failed still points somewhere.
import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Blip } from '../cluster/happenings.ts';
import type { Series } from '../evidence/series.ts';
import { checkOf, leavesCluster } from '../kinds/traits.ts';
import { isNoReply } from '../probes/fault.ts';

/** `nodes` are those at which the failed echoes meet. */
export function likelyCause(failed: Series[], nodes: string[]): Blip['cause'] {
  const wasAnswered = ({ samples }: Series): boolean => samples.some(({ fault }) => fault && !isNoReply(fault));
  const probes = failed.filter((series) => !wasAnswered(series)).map(({ probe }) => probe);
  if (probes.length * 2 <= failed.length) return undefined;
  const amount = (check: string): number => probes.filter((probe) => checkOf(probe) === check).length;
  const where = nodes.length === 1 ? `between ${nodes[0]} and other nodes` : 'between nodes';
  if (amount('echo-pod') > 1 && amount('echo-host') > 1)
    return { code: 'node-path-blocked', summary: `Packets ${where} were lost on the pod and the host network.` };
  if (amount('echo-pod') > 1 && amount('echo-host') === 0)
    return { code: 'overlay-broken', summary: `Pods' packets ${where} were lost, and none on the host network.` };
  if (probes.some(({ kind }) => kind !== 'dns')) return undefined;
  if (probes.every(leavesCluster))
    return { code: 'dns-upstream-timeout', summary: 'Only lookups of outside names went unanswered.' };
  const direct = probes.flatMap((probe) =>
    probe.kind === 'dns' && probe.server.role === 'replica' && !leavesCluster(probe) ? probe : [],
  );
  if (distinct(direct.map(({ node }) => node)).length < 2) return undefined;
  const replicas = list(direct.map(({ server }) => server.pod ?? server.address));
  return {
    code: 'dns-replica-down',
    summary: `Queries straight to ${replicas} went unanswered, and no echo was lost.`,
  };
}

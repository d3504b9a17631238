import { distinct, groupBy } from '../../basics/collections.ts';
import { count, duration, list } from '../../basics/words.ts';
import { comebackMs } from '../../cluster/comeback.ts';
import { agentId } from '../../cluster/origin.ts';
import type { Member } from '../../topology/topology.ts';
import { type Cause, excused, pending, present, type Verdict } from '../cause.ts';
import { type Failure, failuresOf, type View } from '../view.ts';

const QUOTED = 5;
// Even a sweep gives a pod this long to start or to be replaced, unless it shows an error.
const NORMAL_START_ROUNDS = 6;

function problemOf({ inventory }: View, { pod, network }: Member): string | undefined {
  return pod ? pod.problem : inventory.daemonSetProblems[network];
}

function describe(view: View, member: Member): string {
  const { pod } = member;
  const problem = problemOf(view, member);
  if (!pod)
    return `it has no pod${problem ? `: ${problem}` : "; the DaemonSet's selector or tolerations may leave the node out"}`;
  if (problem) return `pod ${pod.name}: ${distinct([problem, pod.lastExit]).join('; ')}`;
  return pod.ready ? `pod ${pod.name} is Ready but does not reach the aggregator` : `pod ${pod.name} is not Ready`;
}

function missingForMs(view: View, { node, state }: Member): number {
  const nodeReadyAt = view.topology.nodes.get(node)?.readySince ?? 0;
  return view.now - Math.max(state?.lastHeardAt ?? 0, nodeReadyAt, view.startedAt);
}

function withinGrace(view: View, member: Member): boolean {
  // After our start it waits its turn, and a second time if it finds us busy.
  const missingMs = missingForMs(view, member) - (member.state ? 0 : 2 * comebackMs(view.inventory));
  if (!view.sweep) return missingMs < view.settings.nodeGraceMs;
  const { pod, state } = member;
  const beingReplaced = !state || state.saidGoodbye || pod?.uid !== state.podUid;
  const lately = missingMs < NORMAL_START_ROUNDS * view.settings.roundMs;
  return beingReplaced && lately && !problemOf(view, member);
}

export const agentMissing: Cause = {
  code: 'agent-missing',
  holdRounds: 1,
  lastResort: true,
  diagnose(view) {
    const echoesTo = groupBy(view.failures, ({ probe }) =>
      probe.kind === 'echo' ? agentId({ node: probe.peer, network: probe.network }) : '',
    );
    const silent = failuresOf(view, 'report').flatMap((failure) => {
      const member = view.topology.members.get(agentId(failure.probe));
      const claims: Failure[] = [failure, ...(echoesTo.get(agentId(failure.probe)) ?? [])];
      return member ? [{ member, claims, confirmed: failure.confirmed }] : [];
    });
    const sorted = groupBy(silent, ({ member, confirmed }) =>
      withinGrace(view, member) ? 'excused' : confirmed ? 'missing' : 'pending',
    );
    const claimsOf = (state: 'excused' | 'missing' | 'pending'): Failure[] =>
      sorted.get(state)?.flatMap(({ claims }) => claims) ?? [];
    const verdicts: Verdict[] = [excused(claimsOf('excused')), pending(claimsOf('pending'))];

    const missing = sorted.get('missing')?.map(({ member }) => member) ?? [];
    if (missing.length === 0) return verdicts;
    const nodes = distinct(missing.map(({ node }) => node)).sort();
    return [
      ...verdicts,
      present(claimsOf('missing'), {
        severity: 'warning',
        nodes,
        summary: `${count(missing.length, 'whydns agent does', 'whydns agents do')} not report, so ${list(nodes)} ${nodes.length === 1 ? 'is' : 'are'} not fully checked.`,
        evidence: missing
          .slice(0, QUOTED)
          .map(
            (member) =>
              `${member.network} agent on ${member.node}, silent for ${duration(missingForMs(view, member))}: ${describe(view, member)}`,
          ),
        fix: `See why with: kubectl -n ${view.inventory.namespace} ${missing[0]?.pod ? `describe pod ${missing[0].pod.name}, and its logs` : 'describe daemonset'}.`,
      }),
    ];
  },
};

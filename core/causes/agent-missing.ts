import { distinct, groupBy } from '../basics/collections.ts';
import { command, endingIn } from '../basics/shell.ts';
import { count, duration, list } from '../basics/words.ts';
import { agentId } from '../cluster/origin.ts';
import { excused, type Failure, pending, present, read, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import type { Member } from '../topology/topology.ts';

const QUOTED = 5;

function reasonOf(scene: Scene, member: Member): string {
  const { pod } = member;
  const problem = read.problemOf(scene, member);
  if (!pod)
    return `it has no pod${problem ? `: ${problem}` : "; the DaemonSet's selector or tolerations may leave the node out"}`;
  if (problem) return `pod ${pod.name}: ${distinct([problem, pod.lastExit]).join('; ')}`;
  return pod.ready ? `pod ${pod.name} is Ready but does not reach the aggregator` : `pod ${pod.name} is not Ready`;
}

export const agentMissing: Cause = {
  code: 'agent-missing',
  after: ['overlay-broken', 'mtu-blackhole', 'host-port-closed', 'pod-network-setup-failing'],
  basis: 'leftovers',
  diagnose(scene) {
    const silent = read.failuresOf(scene, 'report').flatMap((failure) => {
      const member = scene.topology.members.get(agentId(failure.probe));
      return member ? { member, failure } : [];
    });
    if (silent.length === 0) return [];
    const echoesTo = groupBy(scene.failures, ({ probe }) =>
      probe.kind === 'echo' ? agentId({ node: probe.peer, network: probe.network }) : '',
    );
    const sorted = groupBy(silent, ({ member, failure }) =>
      read.mayBeStarting(scene, member) ? 'starting' : failure.state,
    );
    const claimsOf = (group: typeof silent = []): Failure[] =>
      group.flatMap(({ member, failure }) => [failure, ...(echoesTo.get(agentId(member)) ?? [])]);
    const verdicts = [...excused(claimsOf(sorted.get('starting'))), ...pending(claimsOf(sorted.get('unknown')))];

    const missing = sorted.get('bad')?.map(({ member }) => member) ?? [];
    if (missing.length === 0) return verdicts;
    const nodes = distinct(missing.map(({ node }) => node)).sort();
    const describe = (member: Member): string =>
      `${member.network} agent on ${member.node}, silent for ${duration(read.silentForMs(scene, member))}: ${reasonOf(scene, member)}`;
    return [
      ...verdicts,
      ...present(claimsOf(sorted.get('bad')), {
        severity: 'warning',
        nodes,
        summary: `${count(missing.length, 'whydns agent does', 'whydns agents do')} not report, so ${list(nodes)} ${nodes.length === 1 ? 'is' : 'are'} not fully checked.`,
        evidence: missing.slice(0, QUOTED).map(describe),
        ...endingIn(
          'See why with',
          missing[0]?.pod
            ? command`kubectl -n ${scene.inventory.namespace} describe pod ${missing[0].pod.name}`
            : command`kubectl -n ${scene.inventory.namespace} describe daemonset`,
        ),
      }),
    ];
  },
};

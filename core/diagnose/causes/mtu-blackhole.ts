import { distinct, least } from '../../basics/collections.ts';
import { echoProbe } from '../../kinds/echo.ts';
import type { EchoProbe } from '../../probes/probe.ts';
import { memberAt } from '../../topology/topology.ts';
import { type Cause, pending, present } from '../cause.ts';
import { describeNodes, failuresAt, findCut, ownPairs, sortNodes } from '../cut.ts';
import { lostAt } from '../travel.ts';
import { anyWorks, type Check, type Failure, type View } from '../view.ts';
import { tallyOf } from '../words.ts';

/** The size at which the search ended, where that is below the one that fails. */
function limitOf(view: View, failure: Failure<EchoProbe>): number | Check {
  const { probe, since } = failure;
  const peer = memberAt(view.topology, probe.peer, 'pod')?.echo;
  const last = view.look({ ...probe, id: `${probe.id} limit`, findsLimit: true })?.samples.at(-1);
  if (view.check(peer && echoProbe(probe, peer, 'udp'), failure) === 'fails') return 'fails';
  const bytes = last && last.at >= since ? last.more?.largestBytes : undefined;
  return bytes !== undefined && bytes < (probe.bytes ?? 0) ? bytes : 'unknown';
}

/** Small packets pass, so only what may be large is explained. */
function mayBeLarge({ probe }: Failure): boolean {
  if (probe.kind === 'echo') return probe.bytes !== undefined;
  return probe.kind !== 'dns' || (probe.purpose === 'service' && (probe.expected?.length ?? 0) > 1);
}

export const mtuBlackhole: Cause = {
  code: 'mtu-blackhole',
  holdRounds: 1,
  diagnose(view) {
    const cut = findCut(view, 'full');
    if (!cut) return [];
    const limits: number[] = [];
    const { works: nodes, unknown } = sortNodes(cut, (failures) => {
      const results = ownPairs(cut, failures)
        .slice(0, 2)
        .map((failure) => limitOf(view, failure));
      limits.push(...results.filter((each) => typeof each === 'number'));
      return anyWorks(results.map((each) => (typeof each === 'number' ? 'works' : each)));
    });
    const claims = lostAt(view, new Set([...nodes, ...unknown])).filter(mayBeLarge);
    if (!cut.settled || unknown.length > 0) return [pending(claims)];
    if (nodes.length === 0) return [];

    const failures = failuresAt(cut, nodes);
    const limit = least(limits);
    const mtu = least(failures.map(({ probe }) => probe.bytes ?? 0));
    const where = describeNodes(view, nodes);
    return [
      present(claims, {
        severity: 'critical',
        nodes,
        tied: cut.tied,
        summary: `Packets over ${limit} bytes vanish between pods on ${where} and other nodes, while the pods' MTU is ${mtu}, so TLS handshakes and large replies hang.`,
        evidence: distinct([
          `packets of ${mtu} bytes, pod to pod, to and from ${where}: ${tallyOf(failures)}`,
          `the largest packet that is answered has ${limit} bytes, IP header included`,
          cut.note,
        ]),
        fix: `Set the network plugin's MTU to ${limit} or less and restart the pods, or raise the MTU of the path at ${where} by ${mtu - limit} bytes.`,
      }),
    ];
  },
};

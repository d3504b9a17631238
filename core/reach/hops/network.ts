// Do packets get from the caller's node to the backends' nodes, or out of the cluster?

import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { Finding } from '../../report/finding.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import { causeAt, causeOnTheWay } from '../model/cluster-causes.ts';
import { isAnswered } from '../model/dials.ts';
import type { Measurement, ReachBackend } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict, Path } from '../model/result.ts';
import { crossingTo, losesLargePackets } from '../model/symptoms.ts';
import { agentWords } from '../model/words.ts';
import { permissionOf } from '../policies/permission.ts';
import { standingOf } from './seen.ts';

const placesOf = (backends: ReachBackend[]): string => list(backends.map(({ node, address }) => node ?? address));

/** A few handshakes seldom show loss, so the finding stands in for them. One that names a pair is about that pair. */
function lossOnTheWay(measurement: Measurement, backend: ReachBackend): Finding | undefined {
  const loss = causeAt(measurement, ['packet-loss'], backend);
  const ends = [measurement.caller.node, backend.node];
  return loss?.nodes.length === 2 && !loss.nodes.every((node) => ends.includes(node)) ? undefined : loss;
}

/** For where the sweep did not end in time. It is the contrast by which a sweep tells a cut overlay. */
function measuredCut(path: Path, backend: ReachBackend): Finding | undefined {
  const { measurement } = path;
  const { open, samePort, hosts, node = '' } = crossingTo(measurement, backend) ?? {};
  const isOwnPolicy = causeAt(measurement, ['probe-blocked'], backend) || permissionOf(path, backend).agent === false;
  // Behind a fresh cut, the host agent needs some seconds to find another route to the aggregator, and tries nothing.
  const failsAtHome = backend.control?.ending !== undefined && !isAnswered(backend.control);
  if (open !== false || samePort !== false || !hosts || failsAtHome || isOwnPolicy) return undefined;
  const pair = `${measurement.caller.node} and ${node}`;
  const statement = {
    severity: 'critical' as const,
    nodes: [measurement.caller.node, node].sort(),
    summary: `The pod network does not carry traffic between ${pair}, while the two nodes reach each other.`,
    evidence: [
      `the backend does not answer ${agentWords(measurement.agent)}${isAnswered(backend.control) ? `, and answers ${node} itself` : ''}`,
      `whydns's own pod on ${node} does not answer that agent on either of two ports, and its host agents answer each other`,
    ],
    fix: `Run whydns sweep, which can tell the node at fault and a narrower cause. On ${pair}, check the network plugin's pod, the routes to the pods, IP forwarding, and that the overlay's traffic is allowed.`,
  };
  return oneOffFinding('overlay-broken', statement, measurement);
}

/** As `measuredCut`, for one port. A policy gives the same silence, so the policies must have been read. */
function measuredFilter(path: Path, backend: ReachBackend): Finding | undefined {
  const { measurement } = path;
  const { open, samePort, node = '' } = crossingTo(measurement, backend) ?? {};
  if (!open || samePort !== false || !isAnswered(backend.control) || !permissionOf(path, backend).agent)
    return undefined;
  const way = `from the pods on ${measurement.caller.node} to those on ${node}`;
  const statement = {
    severity: 'critical' as const,
    nodes: [measurement.caller.node, node].sort(),
    summary: `Connections ${way} are dropped on TCP ${backend.port}, while another port passes.`,
    evidence: [
      `the backend answers ${node} itself, and not ${agentWords(measurement.agent)}`,
      `whydns's own pod on ${node} answers that agent on its own port, and is silent on ${backend.port}, where an open path gives a refusal`,
    ],
    fix: `Allow TCP ${backend.port} ${way}: check security groups, network ACLs and host firewalls. Run whydns sweep for the whole range, and for the node at fault.`,
  };
  return oneOffFinding('pod-ports-filtered', statement, measurement);
}

export const networkHop: HopJudge = (path) => {
  const { measurement } = path;
  const { backends, caller, agent } = measurement;
  const measured = (state: Hop['state'], summary: string, findings: Finding[] = []): HopVerdict => ({
    hop: { name: 'network', state, summary, basis: 'measured', from: agentWords(agent) },
    findings,
  });
  const blaming = (causes: (Finding | undefined)[], summary: string): HopVerdict =>
    causes.some(Boolean)
      ? measured('broken', summary, distinct(causes).slice(0, 1))
      : measured('unknown', `${summary}, and whydns has not found the cause yet; run whydns sweep`);

  const cut = backends.filter((backend) => standingOf(path, backend).is === 'cut-off');
  if (cut.length > 0)
    return blaming(
      [
        ...cut.map((backend) => causeOnTheWay(measurement, backend)),
        ...cut.map((backend) => measuredCut(path, backend) ?? measuredFilter(path, backend)),
      ],
      `whydns's own traffic does not get from ${caller.node} to ${placesOf(cut)}`,
    );
  const narrow = backends.filter((backend) => losesLargePackets(measurement, backend));
  if (narrow.length > 0)
    return blaming(
      narrow.map((backend) => causeAt(measurement, ['mtu-blackhole', 'packet-loss'], backend)),
      `small packets get from ${caller.node} to ${placesOf(narrow)}, and full-size ones do not`,
    );

  const remote = backends.filter((backend) => crossingTo(measurement, backend));
  if (remote.length === 0) return undefined;
  const lossy = remote.filter((backend) => lossOnTheWay(measurement, backend));
  const loss = lossy[0] && lossOnTheWay(measurement, lossy[0]);
  if (loss) {
    const summary = `packets are lost between ${caller.node} and ${placesOf(lossy)}`;
    return { hop: { name: 'network', state: 'broken', summary, basis: 'derived', from: loss.code }, findings: [loss] };
  }
  const untried = remote.filter((backend) => !isAnswered(backend.direct) && !crossingTo(measurement, backend)?.open);
  if (untried.length > 0)
    return { hop: { name: 'network', state: 'not-checked', summary: `no agent answers on ${placesOf(untried)}` } };
  return measured('ok', `packets get from ${caller.node} to ${placesOf(remote)}`);
};

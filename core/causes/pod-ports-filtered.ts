import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import type { ConnectProbe, EchoProbe } from '../kinds/index.ts';
import { admits } from '../policy/own-pods.ts';
import type { Failure, Holds, Scene, Verdict } from '../readings/index.ts';
import { allHold, anyHolds, anyOf, bad, excused, good, isBad, judge, pending, read } from '../readings/index.ts';
import type { Cause, Pairs, PortBlame } from '../reasoning/index.ts';
import {
  closedPorts,
  crossing,
  cutEvidence,
  describeNodes,
  fewOf,
  judgeCut,
  queriesAcross,
  rangeWords,
  sideOf,
  wholePool,
} from '../reasoning/index.ts';
import { choosePorts } from '../topology/ports.ts';

/** Where the echo port is closed too, these are the likeliest to be open. */
const OFTEN_OPEN = [53, 443, 9];
/** With all of these closed, hardly any workload can talk, whether or not it has a Service. */
const OFTEN_USED = [80, 8080];
const RANGES_LISTED = 8;

function tell(scene: Scene, blame: PortBlame, ranges: read.PortRanges, ports: number[], lines: string[]): Statement {
  const { nodes, direction, tied } = blame;
  const where = describeNodes(scene, nodes);
  const inRanges = (port: number): boolean => read.isInRanges(ranges, port);
  const strays = ports.filter((port) => !inRanges(port)).map(String);
  const closed = `TCP ${list([...ranges.closed.map(rangeWords), ...strays], RANGES_LISTED)}`;
  const used = choosePorts(scene).tried.filter(({ port }) => ports.includes(port) || inRanges(port));
  const services = used.flatMap(({ port, services }) => services.map((service) => `${service} (port ${port})`));
  const path = direction === 'everywhere' ? 'between pods on different nodes' : `${direction} the pods on ${where}`;
  const impact = services.length > 0 ? ` That cuts off ${list(services, 3)} from pods on other nodes.` : '';
  return {
    severity: 'critical',
    nodes,
    tied,
    summary: `Connections ${path} are dropped on ${closed}, while other ports pass.${impact}`,
    evidence: [...lines, ranges.line()],
    fix: `Allow ${closed} ${direction === 'everywhere' ? 'between the nodes and their pods' : path}: check security groups, network ACLs and host firewalls. Kubernetes expects pods to reach each other on every port.`,
  };
}

/** The echo port passes, and a Service's port does not. */
function servicePortsClosed(scene: Scene, all: Failure<ConnectProbe>[]): Verdict[] {
  const { holds, lead, failures, blame } = closedPorts(scene, all);
  // A path that passes nothing has another cause, which its echoes show.
  if (!lead) return holds === 'no' ? excused(all) : pending(all);
  const ports = distinct(failures.map(({ probe }) => probe.port)).sort((a, b) => a - b);
  const isFilter = read.closedBetweenNodes(scene, lead, lead.probe.port, blame.direction === 'everywhere');
  if (isFilter === 'no') {
    const reason = `TCP ${list(ports.map(String))}: whydns's pods do not answer each other there, but a policy on pods may be the reason.`;
    return holds === 'maybe' ? pending(all) : excused(all, { check: read.PORTS_CHECK, reason });
  }
  const ranges = read.portRanges(scene, lead, [lead.probe.port, ...ports]);
  return judge(allHold(holds, isFilter, bad(ranges)), all, () =>
    tell(scene, blame, ranges, ports, [
      `pod to pod on TCP ${list(ports.map(String))}, where an open path gives a refusal at once: ${read.lineOf(failures)}`,
      "the same pods answer each other on whydns's own port",
    ]),
  );
}

function somePortPasses(scene: Scene, failure: Failure<EchoProbe>, pairs: Pairs): Holds {
  const queries = fewOf(queriesAcross(scene, pairs)).map((each) => read.control(scene, each.probe, each.failure));
  return good(anyOf([...queries, ...OFTEN_OPEN.map((port) => read.portBeside(scene, failure, port))]));
}

/** The echo port is closed too, so the path looks cut. Yet some port passes, and one that workloads use does not. */
function mostPortsClosed(scene: Scene, portFailures: Failure<ConnectProbe>[]): Verdict[] {
  const { policies } = scene.inventory;
  const cut = read.cut(scene);
  if (!cut || !policies || !OFTEN_USED.every((port) => admits(policies, 'agent', port))) return [];
  const everywhere = cut.working.size === 0;
  const failing = portFailures.map(({ probe }) => probe.port);
  const used = choosePorts(scene).tried.map(({ port }) => port);
  // The ranges are measured on one pair, which is the first that may be filtered.
  let surveyed: read.PortRanges | undefined;

  function holds(pairs: Pairs): Holds {
    const [failure] = pairs;
    if (!failure) return 'no';
    const passes = somePortPasses(scene, failure, pairs);
    if (passes !== 'yes') return passes;
    const ranges = surveyed ?? read.portRanges(scene, failure, [failure.probe.port, ...used]);
    const suspects = used.filter((port) => failing.includes(port) || read.isInRanges(ranges, port));
    const isFiltered = (port: number): Holds =>
      allHold(bad(read.portBeside(scene, failure, port)), read.closedBetweenNodes(scene, failure, port, everywhere));
    const filtered = anyHolds([allHold(...OFTEN_USED.map(isFiltered)), ...fewOf(suspects).map(isFiltered)]);
    const verdict = isBad(ranges) ? filtered : 'maybe';
    if (verdict !== 'no') surveyed = ranges;
    return verdict;
  }

  // With no pair left that works, one of them speaks for all.
  const ofAll = everywhere ? holds(sideOf(scene, cut).pairs) : undefined;
  return judgeCut(scene, {
    holds: (pairs) => ofAll ?? holds(pairs),
    claims: (side) => distinct([...crossing(scene, side, 'overlay'), ...portFailures]),
    tell(side) {
      const blame: PortBlame = everywhere
        ? { nodes: wholePool(scene, side.nodes[0] ?? ''), direction: 'everywhere' }
        : { nodes: side.nodes, direction: 'to and from', tied: cut.tied };
      return tell(scene, blame, surveyed ?? read.NO_RANGES, [], distinct([...cutEvidence(scene, side), cut.note]));
    },
  });
}

export const podPortsFiltered: Cause = {
  code: 'pod-ports-filtered',
  after: ['node-path-blocked', 'pod-route-missing'],
  perFamily: true,
  diagnose(scene) {
    if (scene.failures.length === 0) return [];
    const failures = read.portFailures(scene);
    const wide = mostPortsClosed(scene, failures);
    return wide.length > 0 || failures.length === 0 ? wide : servicePortsClosed(scene, failures);
  },
};

// Works out the gauges that have series for each node.
import { addTo } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Series } from '../../core/evidence/series.ts';
import { checkOf } from '../../core/kinds/traits.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import type { Probe } from '../../core/probes/probe.ts';
import { membersOn, NETWORKS, reportsIn } from '../../core/topology/topology.ts';
import { RunTally } from './run-tally.ts';

/** Each has two labels: `node`, and the one named here. */
export const NODE_GAUGES = {
  agent_up: { label: 'network', help: '1 if the agent reports, else 0.' },
  agent_relayed: { label: 'network', help: '1 for an agent that reports through a host agent.' },
  node_success_ratio: { label: 'check', help: 'Share of recent probes from a node that passed.' },
  node_inbound_success_ratio: { label: 'check', help: 'Share of recent probes to a node that passed.' },
  node_latency_seconds: { label: 'check', help: 'Median time of recent probes from a node that passed.' },
  replica_success_ratio: { label: 'check', help: 'Share of recent queries to DNS replicas on a node that passed.' },
};
export type NodeGauge = keyof typeof NODE_GAUGES;

export type WriterOf = (gauge: NodeGauge, networkOrCheck: string) => (node: string, value: number) => void;

const NODE_CHECKS = ['echo-pod', 'echo-host', 'dns-cluster', 'dns-outside'];
const SHELVES = ['echo', 'dns cluster', 'dns outside'] as const;

interface Runs {
  all: number;
  passed: number;
}

/** For each check, the series of each node that reports. */
function* seriesBySender({ snapshot, topology }: Assessment): Steps<Map<string, Map<string, Series[]>>> {
  const checks = new Map(NODE_CHECKS.map((check) => [check, new Map<string, Series[]>()]));
  const reports = reportsIn(topology);
  for (const shelf of SHELVES) {
    yield* visit(snapshot.index.planned(shelf), (series) => {
      const { probe } = series;
      const bySender = checks.get(checkOf(probe) ?? '');
      if (bySender && reports(probe)) addTo(bySender, probe.node, series);
    });
  }
  return checks;
}

function farEndOf(probe: Probe): string | undefined {
  return probe.kind === 'echo' ? probe.peer : probe.kind === 'dns' ? probe.server.node : undefined;
}

function* listCheck(check: string, bySender: Map<string, Series[]>, writerOf: WriterOf): Steps {
  const inbound = new Map<string, Runs>();
  const [addRatio, addLatency] = [writerOf('node_success_ratio', check), writerOf('node_latency_seconds', check)];
  function runsTo(node: string): Runs {
    const runs = inbound.get(node) ?? { all: 0, passed: 0 };
    if (runs.all === 0) inbound.set(node, runs);
    return runs;
  }
  const outbound = new RunTally();
  yield* visit(bySender, ([node, sent]) => {
    outbound.reset();
    // A node's probes of one peer come together.
    let lastEnd: string | undefined;
    let received: Runs | undefined;
    for (const series of sent) {
      const { all, passed } = outbound;
      outbound.add(series);
      const farEnd = farEndOf(series.probe);
      if (farEnd === undefined || outbound.all === all) continue;
      if (!received || farEnd !== lastEnd) received = runsTo(farEnd);
      lastEnd = farEnd;
      received.all += outbound.all - all;
      received.passed += outbound.passed - passed;
    }
    if (outbound.all > 0) addRatio(node, outbound.passed / outbound.all);
    const typicalMs = outbound.medianMs();
    // Agents measure in microseconds.
    if (typicalMs !== undefined) addLatency(node, Math.round(typicalMs * 1000) / 1e6);
  });
  const addInbound = writerOf(check.startsWith('echo') ? 'node_inbound_success_ratio' : 'replica_success_ratio', check);
  yield* visit(inbound, ([node, { all, passed }]) => addInbound(node, passed / all));
}

export function* listNodeSeries(assessment: Assessment, writerOf: WriterOf): Steps {
  for (const network of NETWORKS) {
    const [addUp, addRelayed] = [writerOf('agent_up', network), writerOf('agent_relayed', network)];
    yield* visit(membersOn(assessment.topology, network), ({ node, reporting, state }) => {
      addUp(node, +reporting);
      if (reporting && state?.route.endsWith('-host')) addRelayed(node, 1);
    });
  }
  for (const [check, bySender] of yield* seriesBySender(assessment)) yield* listCheck(check, bySender, writerOf);
}

// Works out the gauges that have series for each node.
import { median } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import { checkOf } from '../../core/kinds/traits.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { reportsIn } from '../../core/topology/topology.ts';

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

export type AddSeries = (gauge: NodeGauge, node: string, networkOrCheck: string, value: number) => void;

const NODE_CHECKS = ['echo-pod', 'echo-host', 'dns-cluster', 'dns-outside'];
const SHELVES = ['echo', 'dns cluster', 'dns outside'] as const;

interface Runs {
  all: number;
  passed: number;
  /** Kept only for the node that sent them. */
  passedMs: number[];
}

function runsAt(byNode: Map<string, Runs>, node: string): Runs {
  const runs = byNode.get(node) ?? { all: 0, passed: 0, passedMs: [] };
  if (runs.all === 0) byNode.set(node, runs);
  return runs;
}

export function* listNodeSeries({ snapshot, topology }: Assessment, add: AddSeries): Steps {
  yield* visit(topology.members.values(), ({ node, network, reporting, state }) => {
    add('agent_up', node, network, +reporting);
    if (reporting && state?.route.endsWith('-host')) add('agent_relayed', node, network, 1);
  });

  const checks = new Map(
    NODE_CHECKS.map((check) => [check, { from: new Map<string, Runs>(), to: new Map<string, Runs>() }]),
  );
  const reports = reportsIn(topology);
  for (const shelf of SHELVES) {
    yield* visit(snapshot.index.planned(shelf), ({ probe, samples }) => {
      const { from, to } = checks.get(checkOf(probe) ?? '') ?? {};
      if (!from || !to || samples.length === 0 || !reports(probe)) return;
      const farEnd = probe.kind === 'echo' ? probe.peer : probe.kind === 'dns' ? probe.server.node : undefined;
      const outbound = runsAt(from, probe.node);
      const passedBefore = outbound.passed;
      for (const { fault, rttMs } of samples) if (fault === undefined) outbound.passed = outbound.passedMs.push(rttMs);
      outbound.all += samples.length;
      if (farEnd === undefined) return;
      const inbound = runsAt(to, farEnd);
      inbound.passed += outbound.passed - passedBefore;
      inbound.all += samples.length;
    });
  }
  for (const [check, { from, to }] of checks) {
    const addRatios = (byNode: Map<string, Runs>, ratio: NodeGauge): Steps =>
      visit(byNode, ([node, { all, passed, passedMs }]) => {
        add(ratio, node, check, passed / all);
        const typicalMs = median(passedMs);
        if (typicalMs !== undefined) add('node_latency_seconds', node, check, typicalMs / 1000);
      });
    yield* addRatios(from, 'node_success_ratio');
    yield* addRatios(to, check.startsWith('echo') ? 'node_inbound_success_ratio' : 'replica_success_ratio');
  }
}

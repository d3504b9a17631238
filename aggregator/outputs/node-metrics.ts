// The gauges that have series for each node.
import { addTo, median } from '../../core/basics/collections.ts';
import { type Steps, visit } from '../../core/basics/steps.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { reportsIn } from '../../core/topology/topology.ts';
import { header, label, line } from './exposition.ts';
import { checkOf } from './run-metrics.ts';

const HELP = {
  agent_up: '1 if the agent reports, else 0.',
  agent_relayed: '1 for an agent that reports through a host agent.',
  node_success_ratio: 'Share of recent probes from a node that passed.',
  node_inbound_success_ratio: 'Share of recent probes to a node that passed.',
  node_latency_seconds: 'Median time of recent probes from a node that passed.',
  replica_success_ratio: 'Share of recent queries to DNS replicas on a node that passed.',
};
type Name = keyof typeof HELP;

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

export function* renderNodeMetrics({ snapshot, topology }: Assessment): Steps<string> {
  const lines = new Map(Object.entries(HELP).map(([name, help]) => [name, [header(name, 'gauge', help)]]));
  const add = (name: Name, labels: string, value: number): void => addTo(lines, name, line(name, labels, value));

  yield* visit(topology.members.values(), ({ node, network, reporting, state }) => {
    const labels = `${label('node', node)},network="${network}"`;
    add('agent_up', labels, +reporting);
    if (reporting && state?.route.endsWith('-host')) add('agent_relayed', labels, 1);
  });

  const checks = new Map(
    NODE_CHECKS.map((check) => [check, { from: new Map<string, Runs>(), to: new Map<string, Runs>() }]),
  );
  const reports = reportsIn(topology);
  for (const shelf of SHELVES) {
    yield* visit(snapshot.index.planned(shelf), ({ probe, samples }) => {
      const { from, to } = checks.get(checkOf(probe)) ?? {};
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
    const addRatios = (byNode: Map<string, Runs>, ratio: Name): Steps =>
      visit(byNode, ([node, { all, passed, passedMs }]) => {
        const labels = `${label('node', node)},check="${check}"`;
        add(ratio, labels, passed / all);
        const typicalMs = median(passedMs);
        if (typicalMs !== undefined) add('node_latency_seconds', labels, typicalMs / 1000);
      });
    yield* addRatios(from, 'node_success_ratio');
    yield* addRatios(to, check.startsWith('echo') ? 'node_inbound_success_ratio' : 'replica_success_ratio');
  }
  return [...lines.values()].map((each) => each.join('')).join('');
}

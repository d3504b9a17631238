// The gauges that have series for each node.
import { addTo, median } from '../collections.ts';
import { canRun } from '../diagnose/view.ts';
import type { Series } from '../evidence/series.ts';
import type { Assessment } from '../loop/monitor.ts';
import { type Steps, visit } from '../steps.ts';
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

const NODE_CHECKS = [
  ['echo-pod', 'echo'],
  ['echo-host', 'echo'],
  ['dns-cluster', 'dns cluster'],
  ['dns-outside', 'dns outside'],
] as const;

export function* renderNodeMetrics({ snapshot, topology }: Assessment): Steps<string> {
  const lines = new Map(Object.entries(HELP).map(([name, help]) => [name, [header(name, 'gauge', help)]]));
  const add = (name: Name, labels: string, value: number): void => addTo(lines, name, line(name, labels, value));

  yield* visit(topology.members.values(), ({ node, network, reporting, state }) => {
    const labels = `${label('node', node)},network="${network}"`;
    add('agent_up', labels, +reporting);
    if (reporting && state?.route.endsWith('-host')) add('agent_relayed', labels, 1);
  });

  for (const [check, shelf] of NODE_CHECKS) {
    const from = new Map<string, Series[]>();
    const to = new Map<string, Series[]>();
    yield* visit(snapshot.index.planned(shelf), (series) => {
      const { probe } = series;
      if (checkOf(probe) !== check || series.samples.length === 0 || !canRun(probe, topology)) return;
      addTo(from, probe.node, series);
      const farEnd = probe.kind === 'echo' ? probe.peer : probe.kind === 'dns' ? probe.server.node : undefined;
      if (farEnd !== undefined) addTo(to, farEnd, series);
    });
    const addRatios = (byNode: Map<string, Series[]>, ratio: Name, latency?: Name): Steps =>
      visit(byNode, ([node, group]) => {
        const labels = `${label('node', node)},check="${check}"`;
        const passedMs: number[] = [];
        let runs = 0;
        for (const { samples } of group) {
          runs += samples.length;
          for (const { fault, rttMs } of samples) if (fault === undefined) passedMs.push(rttMs);
        }
        add(ratio, labels, passedMs.length / runs);
        const typicalMs = latency && median(passedMs);
        if (latency && typicalMs !== undefined) add(latency, labels, typicalMs / 1000);
      });
    yield* addRatios(from, 'node_success_ratio', 'node_latency_seconds');
    yield* addRatios(to, shelf === 'echo' ? 'node_inbound_success_ratio' : 'replica_success_ratio');
  }
  return [...lines.values()].map((each) => each.join('')).join('');
}

// Writes the gauges that have series for each node. These alone bypass prom-client: at 5,000 nodes, its hashing and
// formatting of their labels takes more than the 0.25 s that a whole scrape may. `npm run bench -- metrics`
// (test/bench/metrics/) compares the two ways.
import { addTo } from '../../core/basics/collections.ts';
import type { Steps } from '../../core/basics/steps.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { listNodeSeries, NODE_GAUGES } from './node-series.ts';

function escaped(value: string): string {
  return value.replace(/[\\"\n]/g, (found) => (found === '\n' ? '\\n' : `\\${found}`));
}

export function* renderNodeMetrics(assessment: Assessment): Steps<string> {
  const lines = new Map<string, string[]>();
  for (const [name, { help }] of Object.entries(NODE_GAUGES))
    lines.set(name, [`# HELP whydns_${name} ${help}\n# TYPE whydns_${name} gauge\n`]);
  yield* listNodeSeries(assessment, (name, node, networkOrCheck, value) => {
    const labels = `node="${escaped(node)}",${NODE_GAUGES[name].label}="${networkOrCheck}"`;
    addTo(lines, name, `whydns_${name}{${labels}} ${value}\n`);
  });
  return [...lines.values()].map((each) => each.join('')).join('');
}

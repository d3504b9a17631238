// Writes the gauges that have series for each node. They bypass prom-client: at 5,000 nodes, its hashing and
// formatting of their labels takes more than the 0.25 s that a whole scrape may.
import { addTo } from '../../core/basics/collections.ts';
import type { Steps } from '../../core/basics/steps.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { listNodeSeries, NODE_GAUGES, type NodeGauge } from './node-series.ts';

const SPECIAL = /[\\"\n]/;
const CHUNK_BYTES = 32 * 1024;
const MAX_BYTES_PER_CHARACTER = 3;

interface Lines {
  add(node: string, value: number): void;
  chunks(): Buffer[];
}

function escaped(value: string): string {
  return SPECIAL.test(value) ? value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n') : value;
}

/** Straight into bytes, since megabytes of strings would cost more to join and collect than their values to find. */
function createLines(name: NodeGauge, networkOrCheck: string): Lines {
  const start = Buffer.from(`whydns_${name}{node="`);
  const middle = Buffer.from(`",${NODE_GAUGES[name].label}="${networkOrCheck}"} `);
  const full: Buffer[] = [];
  let chunk = Buffer.alloc(0);
  let used = 0;
  return {
    add(node, value) {
      const label = escaped(node);
      const end = value === 1 ? '1\n' : `${value}\n`;
      const most = start.length + MAX_BYTES_PER_CHARACTER * label.length + middle.length + end.length;
      if (used + most > chunk.length) {
        full.push(chunk.subarray(0, used));
        chunk = Buffer.allocUnsafe(Math.max(CHUNK_BYTES, most));
        used = 0;
      }
      chunk.set(start, used);
      used += start.length;
      used += chunk.write(label, used);
      chunk.set(middle, used);
      used += middle.length;
      used += chunk.write(end, used);
    },
    chunks: () => [...full, chunk.subarray(0, used)],
  };
}

export function* renderNodeMetrics(assessment: Assessment): Steps<Buffer[]> {
  const written = new Map<string, Lines[]>();
  yield* listNodeSeries(assessment, (name, networkOrCheck) => {
    const lines = createLines(name, networkOrCheck);
    addTo(written, name, lines);
    return lines.add;
  });
  return Object.entries(NODE_GAUGES).flatMap(([name, { help }]) => [
    Buffer.from(`# HELP whydns_${name} ${help}\n# TYPE whydns_${name} gauge\n`),
    ...(written.get(name) ?? []).flatMap((lines) => lines.chunks()),
  ]);
}

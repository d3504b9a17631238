// Writes the gauges that have series for each node. They bypass prom-client: at 5,000 nodes, its hashing and
// formatting of their labels takes more than the 0.25 s that a whole scrape may.
import { addTo } from '../../core/basics/collections.ts';
import type { Steps } from '../../core/basics/steps.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { listNodeSeries, NODE_GAUGES, type NodeGauge } from './node-series.ts';

const CHUNK_BYTES = 32 * 1024;
const MAX_BYTES_PER_CHARACTER = 3;
const [QUOTE, BACKSLASH, NEWLINE, LAST_ASCII] = [0x22, 0x5c, 0x0a, 0x7f];

interface Lines {
  add(node: string, value: number): void;
  chunks(): Buffer[];
}

const escaped = (value: string): string => value.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n');

/** Gives where the text ends. To copy so few characters takes less time than a call of `write`. */
function writeEscaped(text: string, into: Buffer, at: number): number {
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code === QUOTE || code === BACKSLASH || code === NEWLINE || code > LAST_ASCII)
      return at + into.write(escaped(text), at);
    into[at + index] = code;
  }
  return at + text.length;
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
      const digits = String(value);
      const most = start.length + MAX_BYTES_PER_CHARACTER * node.length + middle.length + digits.length + 1;
      if (used + most > chunk.length) {
        full.push(chunk.subarray(0, used));
        chunk = Buffer.allocUnsafe(Math.max(CHUNK_BYTES, most));
        used = 0;
      }
      chunk.set(start, used);
      used = writeEscaped(node, chunk, used + start.length);
      chunk.set(middle, used);
      used = writeEscaped(digits, chunk, used + middle.length);
      chunk[used++] = NEWLINE;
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

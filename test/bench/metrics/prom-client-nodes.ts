// The gauges of each node as prom-client would serve them, with a pause for other work wherever it allows one.
import { setImmediate as yieldToIo } from 'node:timers/promises';
import { Gauge, Registry } from 'prom-client';
import { listNodeSeries, NODE_GAUGES } from '../../../aggregator/outputs/node-series.ts';
import { inSlices } from '../../../aggregator/scheduling/slices.ts';
import type { Assessment } from '../../../core/loop/monitor.ts';

export async function renderWithPromClient(assessment: Assessment): Promise<string> {
  const registry = new Registry();
  const gauges = new Map<string, Gauge>();
  for (const [name, { label, help }] of Object.entries(NODE_GAUGES))
    gauges.set(name, new Gauge({ name: `whydns_${name}`, help, labelNames: ['node', label], registers: [registry] }));
  await inSlices(
    listNodeSeries(assessment, (name, node, networkOrCheck, value) =>
      gauges.get(name)?.set({ node, [NODE_GAUGES[name].label]: networkOrCheck }, value),
    ),
  );
  let text = '';
  for (const name of gauges.keys()) {
    await yieldToIo();
    text += `${await registry.getSingleMetricAsString(`whydns_${name}`)}\n`;
  }
  return text;
}

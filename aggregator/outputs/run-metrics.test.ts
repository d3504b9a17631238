import { Counter, Histogram, Registry } from 'prom-client';
import { expect, test } from 'vitest';
import { checkOf } from '../../core/kinds/traits.ts';
import { createRandom } from '../../test/model/random.ts';
import { BUCKETS_S, registerRunMetrics } from './run-metrics.ts';

const linesOf = (text) => text.match(/^(whydns_|# TYPE).*/gm).sort();

test('the tallies give what prom-client gives when it is told of every run', async () => {
  const [registry, plain] = [new Registry(), new Registry()];
  const { observe, renderDurations } = registerRunMetrics(registry);
  const common = { help: '-', registers: [plain] };
  const runs = new Counter({ ...common, name: 'whydns_probes_total', labelNames: ['check', 'result'] });
  const name = 'whydns_probe_duration_seconds';
  const durations = new Histogram({ ...common, name, labelNames: ['check'], buckets: BUCKETS_S });
  function run(probe, rttMs, fault) {
    observe(probe, { rttMs, fault });
    runs.inc({ check: checkOf(probe), result: fault ?? 'ok' });
    if (!fault) durations.observe({ check: checkOf(probe) }, rttMs / 1000);
  }
  const [query, echo] = [
    { kind: 'dns', purpose: 'cluster' },
    { kind: 'echo', network: 'pod' },
  ];
  const random = createRandom(1);
  run({ kind: 'host' }, 2000, 'timeout');
  for (const bound of BUCKETS_S) run(query, bound * 1000);
  for (let scrape = 0; scrape < 2; scrape++) {
    for (let index = 0; index < 500; index++)
      run(random() < 0.5 ? query : echo, 10 ** (5 * random() - 1), ['timeout', 'refused'][Math.floor(9 * random())]);
    expect(linesOf((await registry.metrics()) + renderDurations())).toEqual(linesOf(await plain.metrics()));
  }
});

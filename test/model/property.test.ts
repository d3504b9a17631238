import { test } from 'vitest';
import { faultsAtOnce, seeds } from './generated.ts';
import { smallSample } from './sample.ts';
import { exactly, healthyModel, sameFindings, watch } from './scenario.ts';

// Each of these has shown a fault: a false finding, or a true one that was held up, dropped or kept too long.
const KEPT_SEEDS = [7021, 7075, 7150, 7345, 8112, 9184, 10000, 10040, 11296];

test.each(smallSample(seeds(12, KEPT_SEEDS).map(faultsAtOnce), 4))('%s', async (_, layout, planted) => {
  const model = await healthyModel(layout);
  const expected = planted.map(({ expect }) => expect);
  const watching = watch(model, expected);
  const heals = planted.map(({ fault }) => model.stage(fault));
  // The second of two faults may show only once the first has been named.
  const limit = planted.reduce((sum, { openSeconds }) => sum + openSeconds, 0);
  const opened = await watching.until('opening', limit, exactly(expected));
  await watching.hold('holding', 20, sameFindings(opened));
  for (const heal of heals) heal();
  await watching.until('clearing', 60, exactly([]));
  await watch(model, []).hold('after clearing', 10);
});

// What a healed fault has left in the evidence must not mislead the verdict on the next.

import { test } from 'vitest';
import { around } from './faults.ts';
import { packetLoss } from './faults-in-depth.ts';
import { faultsInTurn, seeds } from './generated.ts';
import { slowTest, smallSample } from './sample.ts';
import { exactly, healthyModel, watch } from './scenario.ts';

async function playInTurn(layout, planted, pauseSeconds) {
  const model = await healthyModel(layout);
  for (const { fault, expect, openSeconds } of planted) {
    const watching = watch(model, [expect]);
    const heal = model.stage(fault);
    await watching.until(`opening ${expect.code}`, openSeconds, exactly([expect]));
    await watching.hold(`holding ${expect.code}`, 15);
    heal();
    await watching.until(`clearing ${expect.code}`, 60, exactly([]));
    await watch(model, []).hold(`after ${expect.code}`, pauseSeconds);
  }
}

// Each of these has shown a false finding.
const KEPT_SEEDS = [7015];

test.each(smallSample(seeds(4, KEPT_SEEDS).map(faultsInTurn), 1))('%s', (_, layout, planted, pause) =>
  playInTurn(layout, planted, pause),
);

slowTest.each([12, 31, 63])('loss that moves to another node is blamed on that one alone, seed %i', (seed) =>
  playInTurn(
    { nodes: 3, seed },
    [
      ['n2', 0.05],
      ['n1', 0.15],
    ].map(([node, share]) => ({
      fault: packetLoss(share, around(node), 'underlay', seed),
      expect: { code: 'packet-loss', nodes: [node] },
      openSeconds: 90,
    })),
    seed % 10,
  ),
);

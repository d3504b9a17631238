import { setImmediate as settle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createReplanner } from './replanner.ts';

/** A plan takes 100 ms, and holds the version of the cluster at which it began. */
function rig(duringPlan = () => {}) {
  const state = { now: 0, cluster: 1, planned: 0, newcomers: 0 };
  const replanner = createReplanner({
    async replan() {
      const seen = state.cluster;
      duringPlan();
      await settle();
      state.now += 100;
      state.planned = seen;
    },
    isBehind: () => state.planned !== state.cluster,
    newcomers: () => state.newcomers,
    longestRestMs: () => 5000,
    now: () => state.now,
  });
  return { state, ...replanner, ask: () => replanner.catchUp().then(() => state.planned) };
}

test('it rests for eight times as long as a plan took', async () => {
  const { state, replanIfDue } = rig();
  await replanIfDue();
  state.cluster = 2;
  state.now += 799;
  await replanIfDue();
  expect(state.planned).toBe(1);
  state.now += 1;
  await replanIfDue();
  expect(state.planned).toBe(2);
});

test('those who wait end the rest, and share one plan', async () => {
  const { state, replanIfDue, ask } = rig();
  await replanIfDue();
  state.cluster = 2;
  const answers = Promise.all([ask(), ask()]);
  await replanIfDue();
  expect(await answers).toEqual([2, 2]);
  expect(state.now).toBe(200);
});

test('nobody waits for a tick where nothing has changed', async () => {
  const { replanIfDue, ask } = rig();
  await replanIfDue();
  expect(await ask()).toBe(1);
});

test('a plan that was under way at a change does not count for it', async () => {
  const answers = [];
  const { state, replanIfDue, ask } = rig(() => {
    state.cluster = 2;
    answers.push(ask());
  });
  await replanIfDue();
  await replanIfDue();
  expect(await answers[0]).toBe(2);
});

test('while a crowd joins it plans only every 20 s, and at once when the last has come', async () => {
  const { state, replanIfDue } = rig();
  const plans = new Set();
  for (let second = 1; second <= 31; second++) {
    Object.assign(state, { now: second * 1000, cluster: second, newcomers: Math.min(second, 30) * 250 });
    await replanIfDue();
    plans.add(state.planned);
  }
  expect([...plans]).toEqual([0, 21, 31]);
});

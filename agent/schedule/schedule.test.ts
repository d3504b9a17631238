import { create } from '@bufbuild/protobuf';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PlanUpdateSchema, Reason, TaskSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { CONCURRENCY, createSchedule, MAX_PROBES } from './schedule.ts';

beforeEach(() => {
  vi.useFakeTimers();
  let seed = 1;
  const random = vi.spyOn(Math, 'random').mockImplementation(() => {
    seed = (seed * 48_271) % 0x7fff_ffff;
    return seed / 0x7fff_ffff;
  });
  return () => random.mockRestore();
});
afterEach(() => vi.useRealTimers());

function start(durationMs = 0) {
  const started = [];
  const reported = [];
  const batches = [];
  const schedule = createSchedule({
    async run({ id }) {
      const startedAtMs = performance.now();
      started.push({ id, startedAtMs });
      const takesMs = durationMs[id] ?? Number(durationMs);
      if (takesMs > 0) await new Promise((resolve) => setTimeout(resolve, takesMs));
      return { reason: Reason.ANSWERED, startedAtMs, rttUs: 1 };
    },
    onRun: ({ id }, { reason }, origin) => reported.push({ id, reason, origin }),
    onRemoved() {},
    onBatch: () => batches.push(performance.now()),
  });
  const update = (fields) => schedule.update(create(PlanUpdateSchema, fields));
  return { schedule, started, reported, batches, update, ids: () => started.map(({ id }) => id) };
}

const many = (count, fields) => Array.from({ length: count }, (_, id) => ({ id, ...fields }));
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

test('the first plan runs at once, and a later probe within a second', async () => {
  const { update, started } = start();
  update({ add: many(50, { everyMs: 60_000 }) });
  await pass(1);
  expect(started).toHaveLength(50);
  update({ add: [{ id: 50, everyMs: 60_000 }] });
  await pass(1000);
  expect(started.map(({ id }) => id)).toContain(50);
});

test('wakes once a round, keeps the mean of each period, and leaves no timer behind', async () => {
  const { schedule, update, started, batches, ids } = start();
  const periods = [5000, 7500, 15_000, 60_000];
  update({ add: periods.map((everyMs, id) => ({ id, everyMs })), roundMs: 5000 });
  await pass(10_000_000);
  for (const [id, everyMs] of periods.entries())
    expect((ids().filter((each) => each === id).length * everyMs) / 10_000_000).toBeCloseTo(1, 1.5);
  expect(new Set(started.map(({ startedAtMs }) => startedAtMs))).toEqual(new Set(batches));
  const gaps = batches.slice(2).map((atMs, index) => atMs - batches[index + 1]);
  expect(new Set(gaps)).toEqual(new Set([4600, 5400]));
  expect(vi.getTimerCount()).toBe(1);
  schedule.stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('no phase keeps missing a fault that lasts 2 s in every 20', async () => {
  const { batches } = start();
  await pass(3_600_000);
  for (let fromMs = 0; fromMs < 20_000; fromMs += 1000) {
    const hits = batches.filter((atMs) => (atMs + fromMs) % 20_000 < 2000);
    // Of 180 episodes, chance alone would meet 72.
    expect(hits.length).toBeGreaterThan(50);
  }
});

test.each([
  ['each probe waits for the last', [2, 2, 2, 2], [0, 2, 4, 6], 8],
  ['one that hangs holds up the rest only briefly', [2000, 1, 1, 1], [0, 5, 6, 7], 250],
  [
    'a hiccup takes only two, and an outage pauses the batch only once',
    [2000, 2000, 2000, 2000],
    [0, 5, 110, 115],
    250,
  ],
])('in a batch, %s', async (_, durationsMs, startsMs, endMs) => {
  const { update, started, batches } = start(durationsMs);
  const fromMs = performance.now();
  update({ add: many(4, { everyMs: 60_000 }), roundMs: 4999 });
  await pass(300);
  // The fake clock takes a millisecond for each immediate.
  const near = (ms) => expect.closeTo(fromMs + ms, -1);
  expect(started.map(({ startedAtMs }) => startedAtMs)).toEqual(startsMs.map(near));
  expect(batches[0]).toEqual(near(endMs));
});

test('a slow probe does not overlap itself, and a removed one is not reported', async () => {
  const { update, started, reported } = start(1000);
  update({ add: [{ id: 1, everyMs: 100 }] });
  await pass(900);
  update({ remove: [1] });
  await pass(5000);
  expect([started.length, reported.length]).toEqual([1, 0]);
});

test('rotating probes take turns, later updates first, and rest for their period', async () => {
  const { update, ids, batches } = start();
  const rotating = (...list) => list.map((id) => ({ id, rotating: true, everyMs: 5000 }));
  update({ add: rotating(1, 2, 3, 9), rotationGapMs: 500, roundMs: 1000 });
  update({ add: rotating(4, 5), remove: [9] });
  while (batches.length < 5) await pass(10);
  expect(ids()).toEqual([4, 5, 1, 2, 3]);
  while (batches.length < 8) await pass(10);
  expect(ids().slice(5)).toEqual([4, 5, 1, 2, 3]);
});

test.each([500, 3000, 10_000])('rotating probes run once in %i ms on average', async (rotationGapMs) => {
  const { update, started, batches } = start();
  update({ add: many(100, { rotating: true, everyMs: 5000 }), rotationGapMs, roundMs: 5000 });
  await pass(600_000);
  expect(Math.abs(started.length - (batches.length * 5000) / rotationGapMs)).toBeLessThanOrEqual(1);
});

test('a task runs at once, a bounded number at a time, each probe once', async () => {
  const { schedule, started, reported } = start(100);
  schedule.runTask(create(TaskSchema, { probes: many(300) }));
  expect(started).toHaveLength(CONCURRENCY);
  await pass(10_000);
  expect(reported).toEqual(many(300, { reason: Reason.ANSWERED, origin: 'task' }));
});

test('says which probes were over the limit of the plan', () => {
  const { update, reported } = start();
  update({ add: many(MAX_PROBES + 1, { everyMs: 60_000 }) });
  expect(reported).toEqual([{ id: MAX_PROBES, reason: Reason.LOCAL_ERROR, origin: 'plan' }]);
});

test.each([false, true])('spreads first runs as the plan asks (rotating: %s)', async (rotating) => {
  const { update, ids } = start();
  update({ add: many(200, { everyMs: 600_000, firstRunWithinMs: 100_000, rotating }), rotationGapMs: 1 });
  await pass(50_000);
  expect(Math.abs(ids().length - 100)).toBeLessThan(50);
  await pass(65_000);
  expect([ids().length, new Set(ids()).size]).toEqual([200, 200]);
});

test('a rotating probe that waits for its first run holds up no other, and can be removed', async () => {
  const { update, ids } = start();
  const probe = { rotating: true, everyMs: 0xffff_ffff };
  update({
    add: [
      { ...probe, id: 1, firstRunWithinMs: 0xffff_ffff },
      { ...probe, id: 2 },
    ],
  });
  update({ remove: [1] });
  await pass(600_000);
  expect(ids()).toEqual([2]);
});

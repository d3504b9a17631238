import { create } from '@bufbuild/protobuf';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { PlanUpdateSchema, Reason, TaskSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { CONCURRENCY, createSchedule, MAX_PROBES } from './schedule.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function start(durationMs = 0) {
  const started = [];
  const reported = [];
  const schedule = createSchedule({
    async run({ id }) {
      const startedAtMs = performance.now();
      started.push({ id, startedAtMs });
      if (durationMs) await new Promise((resolve) => setTimeout(resolve, durationMs));
      return { reason: Reason.ANSWERED, startedAtMs, rttUs: 1 };
    },
    onRun: ({ id }, { reason }, origin) => reported.push({ id, reason, origin }),
    onRemoved() {},
  });
  const update = (fields) => schedule.update(create(PlanUpdateSchema, fields));
  return { schedule, started, reported, update, ids: () => started.map(({ id }) => id) };
}

const many = (count, fields) => Array.from({ length: count }, (_, id) => ({ id, ...fields }));
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

test.each([
  [60_000, 1000],
  [1000, 200],
])('probes of period %i ms first run within %i ms', async (everyMs, withinMs) => {
  const { update, started } = start();
  update({ add: many(50, { everyMs }) });
  await pass(withinMs);
  expect(started).toHaveLength(50);
});

test('keeps the period on few timers, and leaves none behind', async () => {
  const { schedule, update, ids } = start();
  update({ add: many(100, { everyMs: 5000 }) });
  await pass(100_000);
  expect(Math.abs(ids().filter((id) => id === 0).length - 20)).toBeLessThanOrEqual(2);
  expect(vi.getTimerCount()).toBeLessThan(30);
  schedule.stop();
  expect(vi.getTimerCount()).toBe(0);
});

test('a slow probe does not overlap itself, and a removed one is not reported', async () => {
  const { update, started, reported } = start(1000);
  update({ add: [{ id: 1, everyMs: 100 }] });
  await pass(900);
  update({ remove: [1] });
  await pass(5000);
  expect([started.length, reported.length]).toEqual([1, 0]);
});

test('rotating probes take turns a gap apart, later updates first, and rest for their period', async () => {
  const { update, ids, started } = start();
  const rotating = (...list) => list.map((id) => ({ id, rotating: true, everyMs: 2000 }));
  update({ add: rotating(1, 2, 3, 9), rotationGapMs: 200 });
  update({ add: rotating(4, 5), remove: [9] });
  await pass(1990);
  expect(ids()).toEqual([1, 4, 5, 2, 3]);
  await pass(1500);
  expect(ids().slice(5)).toEqual([1, 4, 5, 2, 3]);
  for (const [index, run] of started.slice(1).entries())
    expect(run.startedAtMs - started[index].startedAtMs).toBeGreaterThanOrEqual(200);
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
  await pass(50_100);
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
  await pass(86_000_000);
  expect(ids()).toEqual([2]);
});

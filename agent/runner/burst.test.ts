import { expect, test } from 'vitest';
import { Reason } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { MAX_BURSTS, runBurst } from './burst.ts';

const answered = (rttUs, more) => ({ reason: Reason.ANSWERED, rttUs, ...more });
const LOST = { reason: Reason.TIMEOUT, rttUs: 9000 };
const burstOf = (...runs) => runBurst({ runs: runs.length, runGapMs: 0 }, {}, async () => runs.shift());

test('counts the lost, and gives the median of the rest', async () => {
  const run = await burstOf(LOST, answered(30, { replySource: '10.0.0.9' }), answered(10), LOST, answered(20));
  expect(run).toMatchObject({ reason: Reason.ANSWERED, runs: 5, lost: 2, rttUs: 20, replySource: '10.0.0.9' });
  expect(await burstOf(LOST, LOST)).toMatchObject({ reason: Reason.TIMEOUT, runs: 2, lost: 2 });
});

test.each([Reason.STALLED, Reason.LOCAL_ERROR])('one run with reason %i spoils the burst', async (reason) => {
  expect(await burstOf(answered(1), { reason }, LOST)).toEqual({ reason });
});

test('starts no more runs once cancelled', async () => {
  const run = await runBurst({ runs: 200, runGapMs: 100 }, {}, async () => LOST, AbortSignal.abort());
  expect(run.runs).toBe(1);
});

test('bursts over the cap wait their turn', async () => {
  const dialer = {};
  let started = 0;
  let release: (run: unknown) => void;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const runOnce = () => {
    started++;
    return held;
  };
  const bursts = Array.from({ length: MAX_BURSTS + 3 }, () => runBurst({ runs: 1 }, dialer, runOnce));
  expect(started).toBe(MAX_BURSTS);
  release(LOST);
  expect(await Promise.all(bursts)).toHaveLength(MAX_BURSTS + 3);
});

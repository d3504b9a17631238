import { create, toBinary } from '@bufbuild/protobuf';
import { expect, test } from 'vitest';
import { MAX_MESSAGE_BYTES } from '../../proto/binding.ts';
import { DnsAnswerSchema, ProbeSchema, Reason, ReportSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createOutbox } from './outbox.ts';

const probe = create(ProbeSchema, { id: 1, kind: { case: 'dns', value: { randomLabel: true } } });
const timeout = { reason: Reason.TIMEOUT, startedAtMs: 0, rttUs: 5 };

function answer(addresses, ttl = 30) {
  const name = `r${Math.random().toString(16).slice(2)}.test`;
  const dns = create(DnsAnswerSchema, { name, answers: addresses.map((data) => ({ name, type: 'A', ttl, data })) });
  return { reason: Reason.ANSWERED, startedAtMs: performance.now() - 1000, rttUs: 7, dns };
}

function drain(outbox) {
  const reports = [];
  while (!outbox.isEmpty()) reports.push(outbox.take());
  return reports;
}

test('TTLs, order and the random label are no change', () => {
  const outbox = createOutbox();
  expect(outbox.add(probe, answer(['a', 'b']), 'plan')).toBe('soon');
  expect(outbox.add(probe, answer(['b', 'a'], 29), 'plan')).toBe('with-round');
  const report = outbox.take();
  expect(report).toMatchObject({ results: [{ probeId: 1 }], unchangedIds: [1], unchangedRttUs: [7] });
  expect(Math.min(report.results[0].ageMs, report.unchangedAgeMs[0])).toBeGreaterThanOrEqual(1000);
});

test('changes, every failure, recoveries and tasks go in full', () => {
  const outbox = createOutbox();
  const runs = [answer(['a']), answer(['b']), timeout, timeout, answer(['b'])];
  expect(runs.map((run) => outbox.add(probe, run, 'plan'))).toEqual(['soon', 'now', 'now', 'now', 'now']);
  expect(outbox.add(probe, answer(['b']), 'task')).toBe('now');
  expect(outbox.take().results).toHaveLength(6);
});

test('an unchanged run is never sent with a later Result of its probe', () => {
  const outbox = createOutbox();
  for (const run of [answer(['a']), answer(['a']), timeout]) outbox.add(probe, run, 'plan');
  expect(drain(outbox)).toMatchObject([
    { results: [{ reason: Reason.ANSWERED }], unchangedIds: [1] },
    { results: [{ reason: Reason.TIMEOUT }], unchangedIds: [] },
  ]);
});

test('counts what a full buffer loses, and does not call a lost answer unchanged', () => {
  const outbox = createOutbox(100);
  outbox.add(probe, answer(['a']), 'plan');
  outbox.add(probe, answer(['b']), 'plan');
  expect(outbox.take().dropped).toBe(1);
  outbox.add(probe, answer(['b']), 'plan');
  expect(outbox.take()).toMatchObject({ dropped: 0, results: [{ dns: { answers: [{ data: 'b' }] } }] });
});

test('no report is larger than a message may be', () => {
  const outbox = createOutbox();
  for (const size of [...Array(30).fill(60_000), 2_000_000]) outbox.add(probe, answer(['x'.repeat(size)]), 'task');
  const reports = drain(outbox);
  expect(reports.flatMap(({ results }) => results.map(({ reason }) => reason))).toEqual([
    ...Array(30).fill(Reason.ANSWERED),
    Reason.LOCAL_ERROR,
  ]);
  for (const report of reports) expect(toBinary(ReportSchema, report).length).toBeLessThan(MAX_MESSAGE_BYTES);
});

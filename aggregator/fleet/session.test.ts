import { create } from '@bufbuild/protobuf';
import { afterEach, expect, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { echoProbe } from '../../core/kinds/echo.ts';
import { Reason, ReportSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createSession } from './session.ts';

const echo = (node, address = '10.0.0.1') =>
  echoProbe({ node: 'n1', network: 'pod' }, { node, network: 'pod', address, port: 9053 }, 'udp');

function setUp() {
  const sent = [];
  const outcomes = [];
  const session = createSession(
    ({ message }) => sent.push(message.value),
    (probe, outcome) => outcomes.push({ peer: probe.peer, ...outcome }),
  );
  function assign(...probes) {
    const planned = probes.map((probe) => ({ probe, everyMs: 5000, rotating: false }));
    session.assign({ probes: planned, rotationGapMs: 500, settings: DEFAULT_SETTINGS });
    return sent.splice(0).map(({ add, remove }) => ({ add: add.map(({ id }) => id), remove }));
  }
  return { session, sent, outcomes, assign, receive: (report) => session.receive(create(ReportSchema, report), 1000) };
}

afterEach(() => vi.useRealTimers());

test('sends only what differs from the plan that the agent holds', () => {
  const { assign } = setUp();
  expect(assign(echo('n2'), echo('n3'))).toEqual([{ add: [1, 2], remove: [] }]);
  expect(assign(echo('n2'), echo('n3'))).toEqual([]);
  expect(assign(echo('n2'), echo('n3', '10.0.0.2'))).toEqual([{ add: [3], remove: [2] }]);
  expect(assign(echo('n3', '10.0.0.2'))).toEqual([{ add: [], remove: [1] }]);
});

test('a long plan goes in parts, its head last', () => {
  const parts = setUp().assign(...Array.from({ length: 1200 }, (_, index) => echo(`peer${index}`)));
  expect(parts.map(({ add }) => add[0])).toEqual([1001, 501, 1]);
  expect(parts.flatMap(({ add }) => add)).toHaveLength(1200);
});

test("an unchanged run repeats the last answer, on the aggregator's clock", () => {
  const { assign, receive, outcomes } = setUp();
  assign(echo('n2'), echo('n3'));
  receive({ results: [{ probeId: 1, reason: Reason.ANSWERED, ageMs: 300 }] });
  receive({ unchangedIds: [1, 2], unchangedAgeMs: [100, 100], unchangedRttUs: [2500, 2500] });
  expect(outcomes).toMatchObject([
    { peer: 'n2', at: 700, ending: 'answered' },
    { peer: 'n2', at: 900, ending: 'answered', rttMs: 2.5 },
  ]);
});

test("a stalled agent's runs, and those of unknown probes, are no evidence", () => {
  const { assign, receive, outcomes } = setUp();
  assign(echo('n2'));
  receive({ results: [{ probeId: 1, reason: Reason.STALLED }] });
  receive({ results: [{ probeId: 99, reason: Reason.TIMEOUT }] });
  expect(outcomes).toEqual([]);
});

test('a task ends with its result, or with nothing once it is overdue or its stream ends', async () => {
  vi.useFakeTimers();
  const { session, sent, receive } = setUp();
  const [answered, overdue, cut] = [1000, 1000, 60_000].map((timeoutMs) => session.run(echo('n2'), timeoutMs));
  vi.advanceTimersByTime(1);
  expect(sent.map(({ probes }) => probes.length)).toEqual([3]);
  receive({ results: [{ probeId: 1, reason: Reason.TIMEOUT }] });
  expect(await answered).toMatchObject({ ending: 'timeout' });
  vi.advanceTimersByTime(5000);
  expect(await overdue).toBeUndefined();
  session.end();
  expect(await cut).toBeUndefined();
});

import { create } from '@bufbuild/protobuf';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { ExchangeRequestSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { createFleet } from './fleet.ts';
import { createFloodGuard } from './flood-guard.ts';

function setUp() {
  const clock = { ms: 0 };
  const now = () => clock.ms;
  const log = pino({ level: 'silent' });
  const fleet = createFleet({ log, now, onOutcome() {} });
  function connect(node, facts = {}) {
    const { receive } = fleet.accept({ node, network: 'pod', podUid: node }, { write() {}, close() {} });
    const send = (kind, value) => receive(create(ExchangeRequestSchema, { message: { case: kind, value } }));
    send('hello', { facts });
    return send;
  }
  return { clock, fleet, connect, guard: createFloodGuard(log, now) };
}

const passing = (tries, attempt) => Array.from({ length: tries }, attempt).filter((refusal) => !refusal).length;

test('an agent that reports as often as it can, for ten minutes, is never refused', () => {
  const { clock, guard } = setUp();
  const report = () => {
    clock.ms += 20;
    return guard.onMessage('n1', 4000);
  };
  expect(passing(30_000, report)).toBe(30_000);
});

test.each([
  [1, 2000, '200 messages a second'],
  [1 << 20, 4, '256 KiB a second'],
])('a flood of %i-byte messages ends after %i, and keeps only its sender out for 5 s', (bytes, taken, limit) => {
  const { clock, guard } = setUp();
  expect(passing(taken, () => guard.onMessage('n1', bytes))).toBe(taken);
  expect(guard.onMessage('n1', bytes)).toContain(limit);
  expect([guard.onStream('n2'), guard.onMessage('n2', bytes)]).toEqual([undefined, undefined]);
  clock.ms = 4999;
  expect(guard.onStream('n1')).toContain('one new stream in 5 s');
  clock.ms = 5000;
  expect([guard.onStream('n1'), guard.onMessage('n1', bytes)]).toEqual([undefined, undefined]);
});

test('an agent has 40 streams at once and then one in 5 s, however often it tries', () => {
  const { clock, guard } = setUp();
  expect(passing(100, () => guard.onStream('n1'))).toBe(40);
  clock.ms = 30_000;
  expect(passing(100, () => guard.onStream('n1'))).toBe(6);
});

// The planner works again only when it is given another list of agents.
test('reports, the same facts and the same Hello ask for no new plan', () => {
  const { fleet, connect } = setUp();
  const send = connect('n1', { mtu: 1450 });
  const before = fleet.agents();
  send('report', { loopDelayMs: 5 });
  send('facts', { mtu: 1450 });
  connect('n1', { mtu: 1450 });
  expect(fleet.agents()).toBe(before);
  connect('n1', { mtu: 1500 });
  expect(fleet.agents()).toMatchObject([{ reporting: true, facts: { mtu: 1500 } }]);
});

test("facts that keep changing give five plans, the latest follow later, and other agents' do not wait", () => {
  const { clock, fleet, connect } = setUp();
  const [flood, other] = [connect('n1'), connect('n2')];
  const lists = new Set();
  for (let mtu = 1; mtu <= 100; mtu++) {
    flood('facts', { mtu });
    lists.add(fleet.agents());
  }
  expect(lists.size).toBe(5);
  other('facts', { mtu: 9000 });
  const mtus = () => fleet.agents().map(({ facts }) => facts.mtu);
  expect(mtus()).toEqual([5, 9000]);
  clock.ms = 30_000;
  expect(mtus()).toEqual([100, 9000]);
});

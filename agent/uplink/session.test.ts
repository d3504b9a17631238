import { Duplex } from 'node:stream';
import { create } from '@bufbuild/protobuf';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ExchangeResponseSchema, FactsSchema, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { openSession } from './session.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A stream that takes nothing until it is released, and that the other side never ends. Only the first probe connects. */
function stuckSession() {
  const written = [];
  let held = () => {};
  let flowing = false;
  const stream = new Duplex({
    objectMode: true,
    read() {},
    write({ message }, _encoding, done) {
      written.push(message);
      if (flowing) done();
      else held = done;
    },
  });
  stream.cancel = () => stream.emit('status', { code: 1, details: '' });
  const facts = create(FactsSchema);
  const connection = { route: Route.POD, openExchange: () => stream, ping: vi.fn(), close: vi.fn() };
  let dialled = 0;
  const dialer = {
    connectTcp() {
      const socket = new Duplex();
      if (dialled++ === 0) queueMicrotask(() => socket.emit('connect'));
      return socket;
    },
  };
  const session = openSession(connection, facts, { dialer, readFacts: async () => facts });
  const release = () => {
    flowing = true;
    held();
  };
  return { stream, session, connection, written, release };
}

test('writes no more while the stream is behind, and catches up on drain', async () => {
  const { stream, written, release } = stuckSession();
  await vi.advanceTimersByTimeAsync(600_000);
  stream.push(create(ExchangeResponseSchema, { message: { case: 'task', value: { probes: [{ id: 5 }] } } }));
  await vi.advanceTimersByTimeAsync(100);
  expect(stream.writableLength).toBe(stream.writableHighWaterMark);
  release();
  await vi.advanceTimersByTimeAsync(1);
  expect(written.flatMap(({ value }) => value.results ?? [])).toMatchObject([{ probeId: 5 }]);
});

test('waits a bounded time for its goodbye, and leaves no timer', async () => {
  const { session, connection } = stuckSession();
  const gone = session.sayGoodbye(2000);
  await vi.advanceTimersByTimeAsync(1999);
  expect(connection.close).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  await gone;
  expect(connection.close).toHaveBeenCalledOnce();
  expect(vi.getTimerCount()).toBe(0);
});

test('pings with each round, and when a probe begins to fail', async () => {
  const { stream, connection, release, written } = stuckSession();
  release();
  const add = [
    { id: 1, everyMs: 5000, address: '192.0.2.1', port: 1, timeoutMs: 2000, kind: { case: 'connect', value: {} } },
  ];
  stream.push(create(ExchangeResponseSchema, { message: { case: 'plan', value: { add } } }));
  const rounds = () => written.filter(({ value }) => value.results?.length === 0).length;
  await vi.advanceTimersByTimeAsync(60_000);
  // The first run was answered and reported with its batch. Of the many timeouts since, only the first was new.
  expect(connection.ping).toHaveBeenCalledTimes(1 + rounds() + 1);
});

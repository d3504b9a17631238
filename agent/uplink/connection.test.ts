// These hold only while the private parts of grpc-js that connection.ts uses stay as they are.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { create } from '@bufbuild/protobuf';
import { expect, onTestFinished, test } from 'vitest';
import { ExchangeRequestSchema, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { DEFAULT_TIMINGS } from '../basics/timings.ts';
import { fakeAggregator, SERVER_NAME } from '../testing/fake-aggregator.ts';
import { dialer, eventually, tcpServer } from '../testing/sockets.ts';
import { connect } from './connection.ts';

const HELLO = create(ExchangeRequestSchema, { message: { case: 'hello', value: {} } });

function connectTo(endpoint, { caPem }, signal = new AbortController().signal) {
  const timings = { ...DEFAULT_TIMINGS, routeCheckMs: 60_000 };
  const options = { directory: { caPem, serverName: SERVER_NAME }, token: 'token', dialer, timings };
  return connect({ route: Route.POD, endpoint }, options, signal);
}

test('the version of grpc-js is pinned', () => {
  const { dependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  expect(dependencies['@grpc/grpc-js']).toMatch(/^\d+\.\d+\.\d+$/);
});

test('giving up on a hanging TLS handshake closes its socket', async () => {
  const givingUp = new AbortController();
  let isClosed = false;
  const silent = await tcpServer((socket) => {
    socket.on('data', () => givingUp.abort());
    socket.on('close', () => {
      isClosed = true;
    });
  });
  await expect(connectTo(silent, await fakeAggregator(), givingUp.signal)).rejects.toThrow(/CANCELLED/);
  await eventually(() => expect(isClosed).toBe(true));
});

test('once the checked socket is gone, no stream opens on another', async () => {
  const aggregator = await fakeAggregator();
  const sockets = [];
  const path = await tcpServer((near) => {
    const far = dialer.connectTcp(aggregator.endpoint).on('error', () => {});
    near.on('close', () => far.destroy());
    near.pipe(far).pipe(near);
    sockets.push(near);
  });
  const connection = await connectTo(path, aggregator);
  onTestFinished(connection.close);
  const first = connection.openExchange();
  first.write(HELLO);
  await once(first, 'data');
  sockets[0].destroy();
  await once(first, 'error');

  const errors = [];
  connection
    .openExchange()
    .on('error', (error) => errors.push(error.message))
    .write(HELLO);
  await eventually(() => expect(errors).toEqual([expect.stringContaining('the checked connection is gone')]));
  expect(aggregator.streams).toHaveLength(1);
});

test('a message and a ping leave as one TLS record', async () => {
  const aggregator = await fakeAggregator();
  let [up, down] = [[], []];
  const path = await tcpServer((near) => {
    const far = dialer.connectTcp(aggregator.endpoint).on('error', () => {});
    near.on('close', () => far.destroy());
    near.on('data', (bytes) => up.push(bytes));
    far.on('data', (bytes) => down.push(bytes));
    near.pipe(far).pipe(near);
  });
  const connection = await connectTo(path, aggregator);
  onTestFinished(connection.close);
  const stream = connection.openExchange().on('error', () => {});
  stream.write(HELLO);
  await once(stream, 'data');
  [up, down] = [[], []];
  stream.write(create(ExchangeRequestSchema, { message: { case: 'report', value: {} } }));
  connection.ping();
  // Only the ping is answered.
  await eventually(() => expect([aggregator.streams[0].received.length, down.length]).toEqual([2, 1]));
  const sent = Buffer.concat(up);
  expect(sent.length).toBe(5 + sent.readUInt16BE(3));
});

import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { connectToAny } from './connect.ts';
import { startFakeApi } from './fake-api-server.ts';

const HOST = '127.0.0.1';
const NO_TRUST = { certifiedHost: HOST, ca: Buffer.alloc(0) };

/** Accepts a connection, and never answers. */
async function silentServer() {
  const server = createServer().listen(0, HOST);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const accepted = once(server, 'connection');
  const hungUp = accepted.then(
    ([socket]) => new Promise((done) => socket.on('error', done).on('close', done).resume()),
  );
  return { server, address: { host: HOST, port: server.address().port }, accepted, hungUp };
}

test('the loser is closed, and the winner stays open', async () => {
  const [silent, { config, context }] = await Promise.all([silentServer(), startFakeApi(HOST)]);
  const good = { host: HOST, port: config.port };
  const trust = { certifiedHost: HOST, ca: await readFile(config.caFile) };
  const { socket, address } = await connectToAny([silent.address, good], trust, context.signal);
  onTestFinished(() => void socket.destroy());
  await silent.hungUp;
  expect([address, socket.destroyed]).toEqual([good, false]);
});

test('an abort closes what is under way', async () => {
  const silent = await silentServer();
  const stop = new AbortController();
  silent.accepted.then(() => stop.abort());
  await expect(connectToAny([silent.address], NO_TRUST, stop.signal)).rejects.toThrow(
    'no connection to the API server in time',
  );
  await silent.hungUp;
});

test('when all fail, each says why', async () => {
  const { server, address } = await silentServer();
  await once(server.close(), 'close');
  const refused = `${HOST} port ${address.port}: ECONNREFUSED`;
  await expect(connectToAny([address, address], NO_TRUST, new AbortController().signal)).rejects.toThrow(
    `cannot reach the API server: ${refused}; ${refused}`,
  );
});

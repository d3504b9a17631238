// Goes past each limit of a real aggregator and of the command, and prints what it was told.
// past-limits.test.ts runs it under a cap on memory and time.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { create } from '@bufbuild/protobuf';
import { ChannelCredentials, Client, Metadata, status } from '@grpc/grpc-js';
import { pino } from 'pino';
import { createDialer } from '../../agent/basics/dialer.ts';
import { startAggregator } from '../../aggregator/aggregator.ts';
import { parseConfig } from '../../aggregator/config/parse.ts';
import { readBundleFile } from '../../cli/bundle/file.ts';
import { decodeBundle } from '../../cli/bundle/format.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { waitFor } from '../../demo/api.ts';
import { createControlPlane } from '../../demo/cluster/control-plane.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGENTS } from '../../demo/cluster/layout.ts';
import { agentService } from '../../proto/binding.ts';
import { ExchangeRequestSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';

const HOST = '127.0.0.1';
const MIB = 2 ** 20;

// One string many times over: small to hold, and more than the cap on memory once it is written out.
const inventory = { ...INVENTORY, ballast: Array(600).fill('x'.repeat(MIB / 4)) };
const { cluster, issueToken } = await createControlPlane(
  createDialer(),
  () => inventory,
  () => '',
);
const { httpPort, grpcPort } = await startAggregator({
  cluster: { ...cluster, dialKubelet: async () => ({ outcome: 'answered' }) },
  // No agent is dropped for its silence, and no sweep ends, while this runs.
  settings: { ...DEFAULT_SETTINGS, roundMs: 300_000, timeoutMs: 60_000 },
  log: pino({ level: 'silent' }),
  listenAddress: HOST,
  grpcPort: 0,
  httpPort: 0,
});

async function call(path: string, body?: string): Promise<IncomingMessage> {
  const sent = request({ host: HOST, port: httpPort, path: `/api/v1/${path}`, method: body ? 'POST' : 'GET' });
  return (await once(sent.end(body), 'response'))[0];
}

async function read(path: string, body?: string): Promise<string> {
  const response = await call(path, body);
  return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
}

const { caPem, serverName } = cluster.credentials().directory;
const { path, requestSerialize, responseDeserialize } = agentService.exchange;
const encode = (kind: string, value: object): Buffer =>
  requestSerialize(create(ExchangeRequestSchema, { message: { case: kind, value } }));
const HELLO = encode('hello', { facts: { resolvConf: 'nameserver 10.96.0.10\n', echoPort: 9053 } });
const client = new Client(`ipv4:${HOST}:${grpcPort}`, ChannelCredentials.createSsl(Buffer.from(caPem)), {
  'grpc.ssl_target_name_override': serverName,
  'grpc.enable_http_proxy': 0,
});

/** Says Hello, sends `message` so many times, and gives how the stream ended. */
async function speak(agent: number, message: Buffer, times = 1): Promise<string> {
  const metadata = new Metadata();
  metadata.set('authorization', `Bearer ${await issueToken(AGENTS[agent])}`);
  const stream = client.makeBidiStreamRequest(path, (bytes: Buffer) => bytes, responseDeserialize, metadata);
  stream.on('error', () => {}).resume();
  for (const each of [HELLO, ...Array(times).fill(message)]) stream.write(each);
  return new Promise((resolve) => stream.on('status', ({ code, details }) => resolve(`${status[code]} ${details}`)));
}

async function openBundle(content: Buffer): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  try {
    writeFileSync(join(folder, 'bundle'), content);
    decodeBundle(await readBundleFile(join(folder, 'bundle')), 'bundle');
    return 'opened';
  } catch (error) {
    return String(error);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const told: Record<string, unknown> = { bystander: 'connected' };
void speak(0, encode('report', {})).then((ending) => Object.assign(told, { bystander: ending }));
told.messageSize = await speak(1, Buffer.alloc(MIB + 1));
told.unreadable = await speak(1, Buffer.of(0x1a, 0x7f));
told.messageRate = await speak(2, encode('report', {}), 10_000);
told.byteRate = await speak(3, encode('facts', { hostsFile: 'x'.repeat(MIB / 2) }), 100);
const goodbye = encode('goodbye', {});
do told.streamRate = await speak(4, goodbye);
while (told.streamRate === 'UNAVAILABLE goodbye');

told.bodySize = await read('sweeps', ' '.repeat(MIB / 4 + 1));
told.bodyNesting = await read('sweeps', '['.repeat(100_000));
told.names = await read('sweeps', JSON.stringify({ names: Array(501).fill('a.test') }));

const slow = await call('evidence');
told.secondEvidence = await read('evidence');
told.sweepEvidence = await read('sweeps?evidence=true', '{}');
slow.destroy();
const evidence = await waitFor(
  () => call('evidence'),
  ({ statusCode }) => statusCode === 200,
);
let bytes = 0;
for await (const chunk of evidence) bytes += chunk.length;
told.evidenceMib = Math.floor(bytes / MIB);

// The bystander answers nothing, so each of these waits.
await waitFor(
  () => read('report'),
  (report) => report.includes('"reporting":1'),
);
told.fifthSweep = await Promise.race(Array.from({ length: 5 }, () => read('sweeps', '{}')));

told.configNesting = parseConfig('["]",'.repeat(25_000)).problems[0];
told.configKeys = parseConfig(Array.from({ length: 15_000 }, (_, n) => `k${n}:`).join('\n')).problems[0];
told.bundleSize = await openBundle(Buffer.concat(Array(4096).fill(gzipSync(Buffer.alloc(MIB)))));
told.bundleValues = await openBundle(Buffer.concat([Buffer.from('['), Buffer.alloc(48_000_003, '{},')]));

process.stdout.write(JSON.stringify(told), () => process.exit());

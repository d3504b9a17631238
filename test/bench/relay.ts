// One host agent's relay with a cluster's streams through it. Each is the agent's own connection code, with its
// TLS, route check and pings, and sends a report of the usual size each round. Needs agent/install.sh.
import { create } from '@bufbuild/protobuf';
import { createDialer } from '../../agent/basics/dialer.ts';
import { DEFAULT_TIMINGS } from '../../agent/basics/timings.ts';
import { MAX_RELAYED } from '../../agent/listeners/relay.ts';
import { SERVER_NAME } from '../../agent/testing/stand-in.ts';
import { connect } from '../../agent/uplink/connection.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { DirectorySchema, ExchangeRequestSchema, Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type RealAgent, startRealAgent } from './agent/real-agent.ts';
import { LOOPBACK, type Rig, until, withRig } from './agent/rig.ts';
import { describeUsage, printTable, type Row } from './agent/table.ts';
import { watchUsage } from './agent/usage.ts';

const STEPS = [0, 200, 1000, MAX_RELAYED];
const WATCH_SECONDS = 15;
const OPENED_AT_ONCE = 8;

const RUNS = Array.from({ length: 12 }, (_, index) => 1000 + index);
const HELLO = create(ExchangeRequestSchema, { message: { case: 'hello', value: {} } });
const REPORT = create(ExchangeRequestSchema, {
  message: { case: 'report', value: { unchangedIds: RUNS, unchangedAgeMs: RUNS, unchangedRttUs: RUNS } },
});

async function openStream(rig: Rig, { ports, standIn }: RealAgent): Promise<void> {
  const directory = create(DirectorySchema, { caPem: standIn.caPem, serverName: SERVER_NAME });
  // This one process is both ends of every stream, and its slowness must not end them.
  const timings = { ...DEFAULT_TIMINGS, routeCheckMs: 20_000, keepaliveTimeoutMs: 20_000 };
  const connection = await connect(
    { route: Route.AGGREGATOR_HOST, endpoint: { address: LOOPBACK, port: ports.relay } },
    { directory, token: 'bench', dialer: createDialer(), timings },
    new AbortController().signal,
  );
  const stream = connection.openExchange().on('error', () => {});
  stream.resume().write(HELLO);
  const rounds = setInterval(() => stream.write(REPORT), DEFAULT_SETTINGS.roundMs);
  rig.defer(() => {
    clearInterval(rounds);
    connection.close();
  });
}

async function measure(rig: Rig): Promise<Row[]> {
  const agent = await startRealAgent(rig, 'host');
  const rows: Row[] = [];
  let opened = 0;
  for (const streams of STEPS) {
    while (opened < streams) {
      const count = Math.min(OPENED_AT_ONCE, streams - opened);
      await Promise.all(Array.from({ length: count }, () => openStream(rig, agent)));
      opened += count;
    }
    const usage = await watchUsage(agent.pid, WATCH_SECONDS);
    const lost = agent.standIn.streams.filter(({ ended }) => ended).length;
    const measured = `${describeUsage(usage)}, ${lost} lost`;
    rows.push({ what: `${streams} streams (${streams / 2} nodes)`, target: 'none lost', measured, met: lost === 0 });
  }
  const refused = await openStream(rig, agent).then(
    () => false,
    () => true,
  );
  const saysFull = (): boolean => agent.stream.received.some((said) => said.case === 'facts' && said.value.relayFull);
  if (refused) await until('word that the relay is full', saysFull);
  const target = 'refused and reported';
  return [...rows, { what: 'One stream more', target, measured: refused ? target : 'accepted', met: refused }];
}

export async function run(): Promise<void> {
  printTable(await withRig(measure));
}

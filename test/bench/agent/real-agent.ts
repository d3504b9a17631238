// The bundled agent in a process of its own, reporting over TLS to a stand-in for the aggregator.
import { join } from 'node:path';
import type { Endpoint } from '../../../agent/basics/dialer.ts';
import { type AgentStream, SERVER_NAME, type StandIn, startStandIn } from '../../../agent/testing/stand-in.ts';
import { DEFAULT_SETTINGS } from '../../../core/cluster/settings.ts';
import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { bundle, nodeFlags } from '../programs.ts';
import { freePort, LOOPBACK, type Rig, until } from './rig.ts';

export interface RealAgent {
  pid: number;
  ports: { echo: number; relay: number; health: number };
  standIn: StandIn;
  stream: AgentStream;
  /** The runs reported since the last call. */
  takeRuns(): { answeredUs: number[]; failed: number };
}

let program: string | undefined;

/** `portFor` may put something between the agent and the stand-in. */
export async function startRealAgent(
  rig: Rig,
  network: 'pod' | 'host',
  portFor = async ({ port }: Endpoint): Promise<number> => port,
): Promise<RealAgent> {
  program ??= join(bundle('agent'), 'agent.cjs');
  const standIn = await startStandIn(DEFAULT_SETTINGS.roundMs);
  rig.defer(standIn.close);
  const { caPem, endpoint } = standIn;
  const directory = {
    caPem,
    serverName: SERVER_NAME,
    grpcPort: await portFor(endpoint),
    podAddresses: [endpoint.address],
  };
  const ports = { echo: await freePort(), relay: await freePort(), health: await freePort() };
  const { pid } = rig.start('conda/bin/node', [...nodeFlags('agent'), program], {
    NODE_ENV: 'production',
    WHYDNS_NETWORK: network,
    WHYDNS_HOST_IPS: LOOPBACK,
    WHYDNS_ECHO_PORT: String(ports.echo),
    WHYDNS_RELAY_PORT: String(ports.relay),
    WHYDNS_HEALTH_PORT: String(ports.health),
    WHYDNS_DIRECTORY_FILE: rig.write(`directory-${endpoint.port}.json`, JSON.stringify(directory)),
    WHYDNS_TOKEN_FILE: rig.write(`token-${endpoint.port}`, 'bench'),
  });
  const stream = await until('stream from the agent', () => standIn.streams[0]);

  function takeRuns(): ReturnType<RealAgent['takeRuns']> {
    if (stream.ended) throw new Error("The agent's stream has ended.");
    const reports = stream.received.splice(0).flatMap((message) => (message.case === 'report' ? [message.value] : []));
    const results = reports.flatMap((report) => report.results);
    const answered = results.filter(({ reason }) => reason === Reason.ANSWERED);
    return {
      answeredUs: answered.map(({ rttUs }) => rttUs).concat(reports.flatMap((report) => report.unchangedRttUs)),
      failed: results.length - answered.length,
    };
  }

  return { pid, ports, standIn, stream, takeRuns };
}

// A whole agent on loopback, which stops with the test.
import { pino } from 'pino';
import { onTestFinished } from 'vitest';
import { type Agent, startAgent } from '../agent.ts';
import { type AddressMap, createDialer, type Endpoint } from '../basics/dialer.ts';
import type { AgentOptions } from '../setup/options.ts';
import { FREE_PORT } from './sockets.ts';
import { type AgentStream, SERVER_NAME, type StandIn } from './stand-in.ts';

export const [POD, SERVICE, AGGREGATOR_NODE, OWN_NODE, PEER] = [
  '192.0.2.1',
  '192.0.2.2',
  '192.0.2.3',
  '192.0.2.4',
  '192.0.2.5',
];
export const [ECHO, RELAY, HEALTH] = [9853, 9854, 9855];
const TIMINGS = { routeStaggerMs: 30, backoffMinMs: 10, backoffMaxMs: 40, betterRouteMs: 50, listenRetryMs: 20 };

export interface Started {
  agent: Agent;
  /** Where each listener really is, by its protocol and the address and port that it asked for. */
  bound: Record<string, Endpoint>;
  files: { token: string; resolvConf: string; directory: object };
  logs: string[];
}

/** `reach` maps addresses onto loopback; all others are black holes. */
export async function start(
  aggregator: StandIn,
  reach: Record<string, Endpoint>,
  { local = () => FREE_PORT, ...options }: Partial<AgentOptions & Pick<AddressMap, 'local'>> = {},
): Promise<Started> {
  const bound: Started['bound'] = {};
  const logs: string[] = [];
  const files = {
    token: 'token-1',
    resolvConf: 'nameserver 192.0.2.53\n',
    directory: {
      issuedAtMs: 1,
      caPem: aggregator.caPem,
      serverName: SERVER_NAME,
      grpcPort: 9852,
      relayPort: RELAY,
      podAddresses: [POD],
      serviceAddresses: [SERVICE],
      hostAddresses: [AGGREGATOR_NODE],
    },
  };
  const agent = await startAgent({
    network: 'pod',
    hostIps: [OWN_NODE],
    echoPort: ECHO,
    relayPort: RELAY,
    healthPort: HEALTH,
    dialer: createDialer({
      remote: ({ address }, protocol) => reach[`${protocol} ${address}`] ?? reach[address],
      local,
      onListening(asked, protocol, actual) {
        bound[`${protocol} ${asked.address} ${asked.port}`] = actual;
      },
    }),
    readDirectory: () => JSON.stringify(files.directory),
    readToken: () => files.token,
    readResolvConf: () => files.resolvConf,
    readHostsFile: () => 'x'.repeat(100_000),
    log: pino({ level: 'debug' }, { write: (line) => logs.push(line) }),
    ...options,
    timings: { ...TIMINGS, ...options.timings },
  });
  onTestFinished(agent.stop);
  return { agent, bound, files, logs };
}

export const said = (stream: AgentStream, kind: string): unknown[] =>
  stream.received.filter((message) => message.case === kind).map(({ value }) => value);

import { isIP } from 'node:net';

const LOG_LEVELS = ['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent'] as const;
/** Each costs a socket. Kubernetes gives one of each family. */
const MAX_HOST_IPS = 16;

export interface Settings {
  network: 'pod' | 'host';
  hostIps: string[];
  echoPort: number;
  relayPort: number;
  healthPort: number;
  directoryFile: string;
  tokenFile: string;
  logLevel: (typeof LOG_LEVELS)[number];
}

/** Throws an error that names the variable at fault. An empty variable counts as unset. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const read = (name: string, fallback = ''): string => env[name]?.trim() || fallback;

  function invalid(name: string, expected: string): Error {
    return new Error(`${name} must be ${expected}, but is ${read(name) ? JSON.stringify(read(name)) : 'not set'}`);
  }

  function oneOf<Choice extends string>(name: string, choices: readonly Choice[], fallback?: Choice): Choice {
    const choice = choices.find((candidate) => candidate === read(name, fallback).toLowerCase());
    if (!choice) throw invalid(name, `one of ${choices.join(', ')}`);
    return choice;
  }

  function port(name: string, fallback: number): number {
    const text = read(name, String(fallback));
    if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > 65_535) throw invalid(name, 'a port from 1 to 65535');
    return Number(text);
  }

  const network = oneOf('WHYDNS_NETWORK', ['pod', 'host']);
  const hostIps = [
    ...new Set(
      read('WHYDNS_HOST_IPS')
        .split(/[\s,]+/)
        .filter(Boolean),
    ),
  ];
  // A pod agent without them only loses its last route; a host agent would have nowhere to listen.
  if (!hostIps.every((text) => isIP(text)) || hostIps.length > MAX_HOST_IPS || (network === 'host' && !hostIps[0])) {
    throw invalid('WHYDNS_HOST_IPS', `the node's IP addresses, separated by commas (at most ${MAX_HOST_IPS})`);
  }

  const echoPort = port('WHYDNS_ECHO_PORT', 9853);
  const relayPort = port('WHYDNS_RELAY_PORT', 9854);
  const healthPort = port('WHYDNS_HEALTH_PORT', 9855);
  if (echoPort === healthPort || (network === 'host' && [echoPort, healthPort].includes(relayPort))) {
    throw new Error('WHYDNS_ECHO_PORT, WHYDNS_RELAY_PORT and WHYDNS_HEALTH_PORT must differ');
  }

  return {
    network,
    hostIps,
    echoPort,
    relayPort,
    healthPort,
    directoryFile: read('WHYDNS_DIRECTORY_FILE', '/etc/whydns/directory/directory.json'),
    tokenFile: read('WHYDNS_TOKEN_FILE', '/var/run/secrets/whydns/token'),
    logLevel: oneOf('WHYDNS_LOG_LEVEL', LOG_LEVELS, 'info'),
  };
}

import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NAME_SERVER } from './network.ts';

const LISTEN = '127.0.0.1:14000';
export const PEBBLE_URL = `https://${LISTEN}/dir`;

/** It ends with the sandbox. */
export function startPebble(directory: string): void {
  // By default it listens on every address, has a management port, and validates on port 5002.
  const pebble = { listenAddress: LISTEN, certificate: 'cert.pem', privateKey: 'key.pem', httpPort: 80, tlsPort: 443 };
  writeFileSync(join(directory, 'pebble.json'), JSON.stringify({ pebble }));
  spawn('pebble', ['-config', 'pebble.json', '-dnsserver', `${NAME_SERVER}:53`], {
    cwd: directory,
    env: { PATH: process.env.PATH, PEBBLE_VA_NOSLEEP: '1', PEBBLE_WFE_NONCEREJECT: '0', PEBBLE_AUTHZREUSE: '0' },
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}

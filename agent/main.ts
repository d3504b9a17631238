import { closeSync, openSync, readSync } from 'node:fs';
import { pino } from 'pino';
import { INSIDE_ARGUMENT } from '../proto/inside.ts';
import { VERSION } from '../proto/version.ts';
import { startAgent } from './agent.ts';
import { createDialer } from './basics/dialer.ts';
import { readKernelFile } from './kernel/files.ts';
import { messageOf } from './probes/outcome.ts';
import type { ReadFile } from './setup/options.ts';
import { readSettings } from './setup/settings.ts';

/** Of any file. Some hosts files are block lists of many megabytes. */
const MAX_READ_BYTES = 128 * 1024;
const readBuffer = Buffer.allocUnsafe(MAX_READ_BYTES);

/** Synchronous, as these files are small and local, and the thread pool would cost several wake-ups each. */
function reader(path: string): ReadFile {
  return () => {
    const descriptor = openSync(path, 'r');
    try {
      return readBuffer.toString('utf8', 0, readSync(descriptor, readBuffer));
    } finally {
      closeSync(descriptor);
    }
  };
}

async function inside(): Promise<void> {
  const { runInside } = await import('./inside/run.ts');
  await runInside({ resolvConf: await reader('/etc/resolv.conf')(), hostsFile: await reader('/etc/hosts')() });
}

async function main(): Promise<void> {
  if (process.argv[2] === INSIDE_ARGUMENT) return inside();
  const { directoryFile, tokenFile, logLevel, ...settings } = readSettings(process.env);
  const log = pino({ level: logLevel, base: null }, pino.destination({ sync: true }));
  const signalled = new Promise<NodeJS.Signals>((resolve) => {
    process.on('SIGTERM', resolve);
    process.on('SIGINT', resolve);
  });
  const agent = await startAgent({
    ...settings,
    dialer: createDialer(),
    readDirectory: reader(directoryFile),
    readToken: reader(tokenFile),
    readResolvConf: reader('/etc/resolv.conf'),
    readHostsFile: reader('/etc/hosts'),
    readKernelFile,
    log,
  });
  log.info({ version: VERSION, ...settings }, 'agent started');
  log.info({ signal: await signalled }, 'stopping');
  await agent.stop();
}

// An explicit exit, since grpc-js cannot abandon a TCP handshake that gets no answer.
main().then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(`whydns agent: ${messageOf(error)}`);
    process.exit(1);
  },
);

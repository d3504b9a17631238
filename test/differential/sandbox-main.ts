import { execFile, execFileSync } from 'node:child_process';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startDnsServer } from './dns-server.ts';
import type { Observation, Request, Response, Trial } from './sandbox.ts';

/**
 * The client sees only the trial's files. An empty /run hides any nscd, which would resolve outside
 * the namespace, and a host name without a dot supplies no default search domain.
 */
const ENTER = 'hostname sandbox && mount -n -t tmpfs none /run && mount -n --bind "$1" /etc && exec "$2" "$3"';
const CLIENT_TIMEOUT_MS = 30_000;

const [clientDirectory] = process.argv.slice(2);

async function runTrial(directory: string, trial: Trial): Promise<Observation> {
  const etc = await mkdtemp(join(directory, 'etc-'));
  await writeFile(join(etc, 'resolv.conf'), trial.resolvConf);
  await writeFile(join(etc, 'hosts'), trial.hosts);
  await writeFile(join(etc, 'nsswitch.conf'), 'hosts: files dns\n');
  // Otherwise glibc stops at the first matching line of the hosts file.
  await writeFile(join(etc, 'host.conf'), 'multi on\n');

  const queries: Observation['queries'] = [];
  let firstMs: number | undefined;
  const stops: (() => Promise<void>)[] = [];
  try {
    for (const [address, script] of Object.entries(trial.servers)) {
      if (script === 'closed') continue;
      const stop = await startDnsServer(address, script, (query) => {
        firstMs ??= performance.now();
        queries.push({ ...query, startMs: Math.round(performance.now() - firstMs) });
      });
      stops.push(stop);
    }
    const { stdout } = await promisify(execFile)(
      'unshare',
      ['--mount', '--uts', 'sh', '-c', ENTER, 'sh', etc, join(directory, trial.resolver), trial.name],
      { env: { PATH: process.env.PATH }, timeout: CLIENT_TIMEOUT_MS },
    );
    const [result = '', ms, ...addresses] = stdout.trim().split(' ');
    return { result, addresses, ms: Number(ms), queries };
  } finally {
    await Promise.all(stops.map((stop) => stop()));
  }
}

if (!clientDirectory || Object.keys(networkInterfaces()).length > 0) {
  throw new Error('This runs only in the new network namespace that the differential test makes.');
}
execFileSync('ip', ['link', 'set', 'lo', 'up']);

// Trials that need the same addresses take turns.
const turns = new Map<string, Promise<unknown>>();
process.on('message', ({ id, trial }: Request) => {
  const key = Object.keys(trial.servers).join();
  const turn = (turns.get(key) ?? Promise.resolve())
    .then(() => runTrial(clientDirectory, trial))
    .then(
      (observation): Response => ({ id, observation }),
      (error: unknown): Response => ({ id, error: String(error) }),
    )
    .then((response) => process.send?.(response));
  turns.set(key, turn);
});
process.on('disconnect', () => process.exit());
process.send?.('ready');

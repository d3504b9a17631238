import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const GO_PREFIX = '/var/tmp/whydns-go';
const SOURCES = fileURLToPath(new URL('clients', import.meta.url));

/** Builds one program for each resolver, under that resolver's name. */
export function buildClients(directory: string): void {
  const go = join(GO_PREFIX, 'bin/go');
  if (!existsSync(go)) throw new Error('Go is missing. Run test/differential/install.sh first.');
  execFileSync('gcc', ['-o', join(directory, 'glibc'), join(SOURCES, 'lookup.c')]);
  execFileSync('musl-gcc', ['-static', '-o', join(directory, 'musl'), join(SOURCES, 'lookup.c')]);
  execFileSync(go, ['build', '-o', join(directory, 'go'), join(SOURCES, 'lookup.go')], {
    // Without cgo there is only the pure resolver.
    env: { ...process.env, CGO_ENABLED: '0', GOTOOLCHAIN: 'local', GOCACHE: join(GO_PREFIX, 'build-cache') },
  });
}

export function isMuslOlderThan(version: string): boolean {
  // The loader prints its version when it is run with no program.
  const { stderr } = spawnSync(`/lib/ld-musl-${machine()}.so.1`, { encoding: 'utf8' });
  const installed = /Version (\S+)/.exec(stderr ?? '')?.[1];
  if (!installed) throw new Error('musl is missing. Run test/differential/install.sh first.');
  return installed.localeCompare(version, 'en', { numeric: true }) < 0;
}

// The programs as their images build and start them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../cluster/lab.ts';

/** Returns the folder that the bundles are in. */
export function bundle(program: 'agent' | 'cli' | 'bench'): string {
  execFileSync(process.execPath, ['scripts/bundle.mjs', program], { cwd: ROOT, stdio: 'pipe' });
  return join(ROOT, 'dist');
}

/** The flags that the image gives to Node, then those of BENCH_NODE_FLAGS, for profiling or for trying one. */
export function nodeFlags(image: 'agent' | 'aggregator'): string[] {
  const entrypoint = /^ENTRYPOINT (.*)/m.exec(readFileSync(join(ROOT, `Dockerfile.${image}`), 'utf8'))?.[1];
  const words: string[] = JSON.parse(entrypoint ?? '');
  return [...words.filter((word) => word.startsWith('--')), ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? [])];
}

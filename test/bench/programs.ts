// The programs as their images build and start them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../cluster/lab.ts';

type Image = 'agent' | 'aggregator';

/** Returns the folder that the bundles are in. */
export function bundle(program: 'agent' | 'cli' | 'bench'): string {
  execFileSync(process.execPath, ['scripts/bundle.mjs', program], { cwd: ROOT, stdio: 'pipe' });
  return join(ROOT, 'dist');
}

const dockerfileOf = (image: Image): string => readFileSync(join(ROOT, `Dockerfile.${image}`), 'utf8');

/** This process's environment, with the image's settings for the allocator. */
export function imageEnvironment(image: Image): NodeJS.ProcessEnv {
  const settings = dockerfileOf(image).matchAll(/^ENV (MALLOC_\w+)=(\S+)$/gm);
  return { ...Object.fromEntries(Array.from(settings, ([, name, value]) => [name, value])), ...process.env };
}

/** The flags that the image gives to Node, then those of BENCH_NODE_FLAGS, for profiling or for trying one. */
export function nodeFlags(image: Image): string[] {
  const entrypoint = /^ENTRYPOINT (.*)/m.exec(dockerfileOf(image))?.[1];
  const words: string[] = JSON.parse(entrypoint ?? '');
  return [...words.filter((word) => word.startsWith('--')), ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? [])];
}

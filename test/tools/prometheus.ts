import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const BIN = join(process.env.PROMETHEUS_TOOLS ?? '/var/tmp/whydns-prometheus', 'usr/bin');

export const PROMETHEUS = join(BIN, 'prometheus');

function run(program: string, args: string[], input?: string): string {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd: ROOT, input, encoding: 'utf8' });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error?.message ?? stdout + stderr}`);
  return stdout;
}

export const installPrometheus = () => run(join(ROOT, 'test/tools/install-prometheus.sh'), []);

/** Throws with promtool's complaints, if it has any. */
export const promtool = (args: string[], input?: string) => run(join(BIN, 'promtool'), args, input);

// The built command, run on the control plane's host while a fault lasts.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { kubectl, ROOT, run } from './lab.ts';
import { differences } from './report.ts';
import type { Expectation } from './scenario.ts';

const COMMAND = join(ROOT, 'dist/cli/whydns.mjs');
// Each may use only one route, which shows that route working or failing by itself.
const RIGHTS = {
  proxy: 'secrets,services/proxy',
  'port-forward': 'pods,pods/portforward',
  stored: 'configmaps',
};
/** By exit code. */
const VERDICTS = ['healthy', 'degraded', 'unknown'];

interface Result {
  code: unknown;
  stdout: string;
  stderr: string;
}

/** `wrapper` is a program that runs the command, such as `timeout`. */
export function whydns(args: string[], input = '', wrapper: string[] = []): Promise<Result> {
  return new Promise((resolve) => {
    const child = execFile(
      join(ROOT, 'test/lab/lab'),
      ['on', 'cp', ...wrapper, process.execPath, COMMAND, ...args, '--output', 'json'],
      { maxBuffer: 64 << 20 },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin?.end(input);
  });
}

function judge(what: string, { code, stdout, stderr }: Result, wanted: number, expected: Expectation[]): void {
  const wrong = code === wanted && stdout ? differences(JSON.parse(stdout), expected) : [`exit ${code}: ${stderr}`];
  if (wrong.length > 0) throw new Error(`whydns ${what}: ${wrong.join('; ')}`);
  const { verdict } = JSON.parse(stdout);
  if (verdict !== VERDICTS[wanted]) throw new Error(`whydns ${what}: the verdict is ${verdict}, with exit ${code}`);
}

async function statusBy(route: keyof typeof RIGHTS): Promise<Result> {
  const name = `test-${route}`;
  const create = (...args: string[]) => kubectl('-n', 'whydns', 'create', ...args);
  try {
    await create('role', name, '--verb=get,list,create', `--resource=${RIGHTS[route]}`);
    await create('rolebinding', name, `--role=${name}`, `--user=${name}`);
    return await whydns(['status', '--as', name]);
  } finally {
    await kubectl('-n', 'whydns', 'delete', 'role,rolebinding', name, '--ignore-not-found');
  }
}

/** `route` is one that the fault must leave working. */
export async function checkCommand(route: 'proxy' | 'port-forward', expected: Expectation[]): Promise<void> {
  await run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  judge('status', await whydns(['status']), 1, expected);
  judge(`status by ${route}`, await statusBy(route), 1, expected);
  judge('status from the stored report', await statusBy('stored'), 2, expected);
  const bundle = await whydns(['bundle', '-']);
  if (bundle.code !== 0) throw new Error(`whydns bundle: exit ${bundle.code}: ${bundle.stderr}`);
  judge('diagnose', await whydns(['diagnose', '-'], bundle.stdout), 1, expected);
}

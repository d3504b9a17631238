import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const NODES = ['node1', 'node2', 'node3'];
export const AGENTS = NODES.length * 2;

/** The kinds of lab, in the order in which they run. `nftables` is IPv4 with kube-proxy in that mode. */
export const STACKS = ['ipv4', 'dual', 'ipv6', 'nftables'] as const;
export type Stack = (typeof STACKS)[number];

export interface Pod {
  metadata: { name: string; uid: string; deletionTimestamp?: string };
  spec: { nodeName?: string };
  status: { podIP?: string; containerStatuses?: { restartCount: number; state: { running?: object } }[] };
}

/** Runs a program in the repository's root and returns what it printed. */
export function run(program: string, args: string[], env: Record<string, string> = {}, input = ''): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd: ROOT, env: { ...process.env, ...env }, maxBuffer: 256 * 1024 * 1024 };
    const child = execFile(program, args, options, (error, stdout) => {
      if (error) reject(new Error(`${error.message}${stdout.slice(-2000)}`.trim()));
      else resolve(stdout);
    });
    child.stdin?.end(input || undefined);
  });
}

export const lab = (...args: string[]) => run(join(ROOT, 'test/lab/lab'), args);
export const runningStack = async () => (await lab('stack')).trim() as Stack;
export const kubectl = (...args: string[]) => lab('kubectl', ...args);
export const apply = (...items: object[]) =>
  run(
    join(ROOT, 'test/lab/lab'),
    ['kubectl', 'apply', '-f', '-'],
    {},
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }),
  );

/** The action is `stage`, `heal` or another function of the case. */
export function fault(action: string, name: string, roles: { faulty: string; peer: string }) {
  const env = { FAULT_NODE: roles.faulty, FAULT_PEER: roles.peer };
  return run(join(ROOT, 'test/lab/fault'), [action, `cases/${name}.sh`], env);
}

/** The pods with that label that are not being deleted. */
export async function pods(namespace: string, selector: string): Promise<Pod[]> {
  const list: { items: Pod[] } = JSON.parse(
    await kubectl('-n', namespace, 'get', 'pods', '-l', selector, '-o', 'json'),
  );
  return list.items.filter((pod) => !pod.metadata.deletionTimestamp);
}

export const rolledOut = (namespace: string, workload: string) =>
  kubectl('-n', namespace, 'rollout', 'status', workload, '--timeout=120s');

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import type { Query } from '../../core/resolvers/lookup.ts';
import type { ResolverName } from '../../core/resolvers/resolv-conf.ts';
import type { Script } from './script.ts';

export interface Trial {
  resolver: ResolverName;
  name: string;
  resolvConf: string;
  hosts: string;
  /** By loopback address. */
  servers: Record<string, Script>;
}

export interface Observation {
  result: string;
  addresses: string[];
  ms: number;
  /** Timed from the first of them. */
  queries: (Query & { startMs: number })[];
}

export type Request = { id: number; trial: Trial };
export type Response = { id: number; observation: Observation } | { id: number; error: string };

export interface Sandbox {
  run: (trial: Trial) => Promise<Observation>;
  stop: () => Promise<void>;
}

/** Starts the process that runs trials, in a network namespace that has nothing but loopback. */
export async function startSandbox(clientDirectory: string): Promise<Sandbox> {
  const main = fileURLToPath(new URL('sandbox-main.ts', import.meta.url));
  const child = spawn('unshare', ['--net', process.execPath, '--import', 'tsx', main, clientDirectory], {
    stdio: ['ignore', 'inherit', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const ready = await Promise.race([once(child, 'message').then(() => true), exited.then(() => false)]);
  if (!ready) throw new Error('The sandbox did not start. It needs root, to make namespaces.');

  const waiting = new Map<number, (response: Response) => void>();
  child.on('message', (response: Response) => waiting.get(response.id)?.(response));
  return {
    run: async (trial) => {
      const request: Request = { id: waiting.size, trial };
      const response = await new Promise<Response>((resolve, reject) => {
        waiting.set(request.id, resolve);
        child.send(request, (error) => error && reject(error));
        exited.then(() => reject(new Error('The sandbox exited.')));
      });
      if ('error' in response) throw new Error(response.error);
      return response.observation;
    },
    stop: async () => {
      child.kill();
      await exited;
    },
  };
}

// Calls between the benchmark and its child processes.
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';

type Methods = Record<string, (argument: never) => unknown>;

export interface Remote<Api> {
  child: ChildProcess;
  call<Name extends keyof Api>(
    name: Name,
    ...argument: Api[Name] extends (...all: infer All) => unknown ? All : never
  ): Promise<Api[Name] extends (...all: never) => infer Result ? Awaited<Result> : never>;
  stop(): Promise<void>;
}

/** In the child, which ends with its parent. */
export function serve(methods: Methods): void {
  process.on('message', async ({ id, name, argument }: { id: number; name: string; argument: never }) => {
    process.send?.({ id, result: await methods[name]?.(argument) });
  });
  process.on('disconnect', () => process.exit(0));
}

export function startRemote<Api>(
  file: string,
  execPath: string,
  execArgv: string[],
  env?: NodeJS.ProcessEnv,
): Remote<Api> {
  const child = fork(file, { execPath, execArgv, env, stdio: ['ignore', 'pipe', 'inherit', 'ipc'] });
  const exited = once(child, 'exit');
  const waiting = new Map<number, { resolve(result: never): void; reject(error: Error): void }>();
  let lastId = 0;
  child.on('message', ({ id, result }: { id: number; result: never }) => {
    waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  child.on('exit', (code, signal) => {
    for (const { reject } of waiting.values()) reject(new Error(`${file} ended with ${signal ?? code}`));
  });
  return {
    child,
    call: (name, ...[argument]) =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, { resolve, reject });
        child.send({ id: lastId, name, argument }, (error) => error && reject(error));
      }),
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}

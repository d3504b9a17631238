// Starts the programs of one measurement on loopback, and ends them.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { machine, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';
export const TOOLS = process.env.BENCH_TOOLS ?? '/var/tmp/whydns-bench';
const START_LIMIT_MS = 20_000;

export type Child = ChildProcess & { pid: number };

export interface Rig {
  /** Returns the path. */
  write(name: string, text: string): string;
  /** The program is a path within the tools' folder. */
  start(program: string, args: string[], env?: Record<string, string>): Child;
  defer(close: () => void): void;
}

export async function withRig<Result>(work: (rig: Rig) => Promise<Result>): Promise<Result> {
  if (!existsSync(join(TOOLS, 'usr/bin/dnsperf'))) throw new Error('Run test/bench/agent/install.sh first.');
  const folder = mkdtempSync(join(tmpdir(), 'whydns-bench-'));
  const closers = [() => rmSync(folder, { recursive: true })];
  try {
    return await work({
      write(name, text) {
        writeFileSync(join(folder, name), text);
        return join(folder, name);
      },
      start(program, args, env = { LD_LIBRARY_PATH: join(TOOLS, `usr/lib/${machine()}-linux-gnu`) }) {
        const child = spawn(join(TOOLS, program), args, { env, cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
        child.stdout.resume();
        closers.push(() => child.kill('SIGKILL'));
        return child as Child;
      },
      defer: (close) => closers.push(close),
    });
  } finally {
    for (const close of closers.reverse()) close();
  }
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, LOOPBACK), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function until<Value>(
  what: string,
  look: () => Value | Promise<Value>,
  limitMs = START_LIMIT_MS,
): Promise<NonNullable<Value>> {
  for (const endMs = performance.now() + limitMs; performance.now() < endMs; await sleep(50)) {
    const value = await look();
    if (value) return value;
  }
  throw new Error(`No ${what} within ${limitMs} ms.`);
}

export function listens(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** CoreDNS with one address for every name. It forwards nothing. Returns its port. */
export async function startDns(rig: Rig): Promise<number> {
  const port = await freePort();
  const corefile = `.:${port} {
    bind ${LOOPBACK}
    template IN A {
      answer "{{ .Name }} 30 IN A 10.96.0.1"
    }
    template ANY ANY {
      rcode NOERROR
    }
  }`;
  rig.start('conda/bin/coredns', ['-conf', rig.write('Corefile', corefile)]);
  await until('DNS server', () => listens(port));
  return port;
}

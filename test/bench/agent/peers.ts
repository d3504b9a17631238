// The programs that the agent is compared with, asking the same server for the same name.
import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK, listens, type Rig, until } from './rig.ts';
import { anonymousMiB, cpuMicros } from './usage.ts';

export const NAME = 'kubernetes.default.svc.cluster.local';
/** Scrapes that fall due within this start together. */
const BATCH_MS = 100;

export interface Blackbox {
  /** Returns the CPU time of one probe, in µs. */
  probe(perSecond: number, seconds: number): Promise<number>;
  /** The same for scrapes that follow each other at once, as the probes of the agent's batch do. */
  probeInRow(count: number): Promise<number>;
  anonymousMiB(): number;
}

export async function startBlackbox(rig: Rig, dnsPort: number): Promise<Blackbox> {
  const dns = { query_name: NAME, query_type: 'A', preferred_ip_protocol: 'ip4' };
  const config = rig.write('blackbox.yml', JSON.stringify({ modules: { dns: { prober: 'dns', dns } } }));
  const port = await freePort();
  const args = [`--config.file=${config}`, `--web.listen-address=${LOOPBACK}:${port}`, '--log.level=error'];
  const { pid } = rig.start('usr/bin/prometheus-blackbox-exporter', args);
  await until('blackbox_exporter', () => listens(port));
  // Kept connections and no compression are its cheapest way to report.
  const agent = new Agent({ keepAlive: true, maxSockets: 16 });
  rig.defer(() => agent.destroy());

  async function scrape(): Promise<void> {
    const path = `/probe?module=dns&target=${LOOPBACK}:${dnsPort}`;
    const [response] = await once(get({ host: LOOPBACK, port, path, agent }), 'response');
    if (!(await text(response)).includes('\nprobe_success 1')) throw new Error('A blackbox probe failed.');
  }

  return {
    async probe(perSecond, seconds) {
      const startMicros = cpuMicros(pid);
      let count = 0;
      for (const endMs = performance.now() + 1000 * seconds; performance.now() < endMs; ) {
        const batch = Array.from({ length: Math.ceil((perSecond * BATCH_MS) / 1000) }, scrape);
        count += batch.length;
        await Promise.all([sleep(Math.max(BATCH_MS, 1000 / perSecond)), ...batch]);
      }
      return (cpuMicros(pid) - startMicros) / count;
    },
    async probeInRow(count) {
      const startMicros = cpuMicros(pid);
      for (let done = 0; done < count; done++) await scrape();
      await sleep(BATCH_MS);
      return (cpuMicros(pid) - startMicros) / count;
    },
    anonymousMiB: () => anonymousMiB(pid),
  };
}

function startDnsperf(rig: Rig, dnsPort: number, seconds: number, args: string[]): ReturnType<Rig['start']> {
  const queries = rig.write('queries', `${NAME} A\n`);
  const common = ['-s', LOOPBACK, '-p', String(dnsPort), '-d', queries, '-e', '-l', String(seconds)];
  return rig.start('usr/bin/dnsperf', [...common, ...args]);
}

/** In µs a query. Unpaced, since dnsperf spins while it paces itself. */
export async function dnsperfCpu(rig: Rig, dnsPort: number, seconds: number): Promise<number> {
  const child = startDnsperf(rig, dnsPort, seconds, []);
  const output = text(child.stdout as NodeJS.ReadableStream);
  // Its threads' counters go when they end, so the rate is taken from the middle of the run.
  await sleep(500);
  const [startMicros, startMs] = [cpuMicros(child.pid), performance.now()];
  await sleep(1000 * (seconds - 1));
  const microsPerSecond = (1000 * (cpuMicros(child.pid) - startMicros)) / (performance.now() - startMs);
  return microsPerSecond / Number(/Queries per second:\s*([\d.]+)/.exec(await output)?.[1]);
}

/** Each query's round trip, in µs. */
export async function dnsperfLatencies(
  rig: Rig,
  dnsPort: number,
  perSecond: number,
  seconds: number,
): Promise<number[]> {
  const child = startDnsperf(rig, dnsPort, seconds, ['-v', '-Q', String(perSecond)]);
  const output = await text(child.stdout as NodeJS.ReadableStream);
  return [...output.matchAll(/^> NOERROR .* ([\d.]+)$/gm)].map(([, taken]) => 1e6 * Number(taken));
}

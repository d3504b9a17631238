// A hold on the aggregator that needs no API server, and outlasts its container.
import { open } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { aggregatorPod, forgetAggregator } from '../api.ts';
import { lab, run } from '../lab.ts';

export interface AggregatorProcess {
  /** Asks on the pod's loopback. The status is 0 where nothing listens. */
  get(path: string): Promise<{ status: number; body: string }>;
  kill(): Promise<void>;
}

export async function withAggregatorProcess(work: (process: AggregatorProcess) => Promise<void>): Promise<void> {
  const { metadata, spec } = await aggregatorPod();
  const path = (await lab('netns', 'whydns', metadata.name)).trim();
  // The path ends in PID/ns/net and goes with that process. An open descriptor stays.
  const pid = basename(dirname(dirname(path)));
  const netns = await open(path);
  const curl = [`--net=/proc/${process.pid}/fd/${netns.fd}`, 'curl', '-s', '-m', '10', '--noproxy', '*'];
  try {
    await work({
      async get(urlPath) {
        const args = [...curl, '-w', '%{http_code}', `http://127.0.0.1:8080${urlPath}`];
        const text = await run('nsenter', args).catch(() => '000');
        return { status: Number(text.slice(-3)), body: text.slice(0, -3) };
      },
      async kill() {
        await lab('on', spec.nodeName ?? '', 'sh', '-c', `kill -KILL ${pid}`);
      },
    });
  } finally {
    forgetAggregator();
    await netns.close();
  }
}

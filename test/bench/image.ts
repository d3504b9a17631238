// The agent's real image on a fresh lab, at the default plan. `--seconds=N` sets how long it is watched.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { apply, applyFixtures, build, IMAGES } from '../cluster/deploy.ts';
import { fault, lab, NODES, pods } from '../cluster/lab.ts';
import { awaitHealthy } from '../cluster/watch.ts';
import { option, printTable, type Row, steadyRow } from './agent/table.ts';
import { watchUsage } from './agent/usage.ts';

/** Node gives back what it took for starting within this. */
const SETTLE_MS = 30_000;

/** By network namespace, since other labs may run on this machine. */
function agentPidIn(namespace: string, network: string): number {
  const pid = readdirSync('/proc').find((name) => {
    try {
      const isAgent = readFileSync(`/proc/${name}/environ`, 'utf8').includes(`WHYDNS_NETWORK=${network}\0`);
      return isAgent && readlinkSync(`/proc/${name}/ns/net`) === namespace;
    } catch {
      return false;
    }
  });
  if (!pid) throw new Error(`No ${network} agent runs in ${namespace}.`);
  return Number(pid);
}

async function agentPids(network: string): Promise<number[]> {
  const pids: number[] = [];
  for (const { metadata, spec } of await pods('whydns', `app.kubernetes.io/component=agent-${network}`)) {
    const where = network === 'pod' ? ['pod', 'whydns', metadata.name] : ['on', spec.nodeName ?? ''];
    pids.push(agentPidIn((await lab(...where, 'readlink', '/proc/self/ns/net')).trim(), network));
  }
  return pids;
}

async function measure(network: string, seconds: number, when: string): Promise<Row> {
  const usages = await Promise.all((await agentPids(network)).map((pid) => watchUsage(pid, seconds)));
  return steadyRow(`The image's ${network} agent ${when}, the most of ${usages.length}`, {
    millicores: Math.max(...usages.map(({ millicores }) => millicores)),
    peakMiB: Math.max(...usages.map(({ peakMiB }) => peakMiB)),
  });
}

export async function run(args: string[]): Promise<void> {
  const seconds = Number(option(args, 'seconds') ?? 120);
  if (!(seconds >= 1)) throw new Error('--seconds must be at least 1.');
  try {
    await lab('up', String(NODES.length), 'ipv4');
    await applyFixtures('ipv4');
    for (const image of IMAGES) await build(image);
    await apply();
    await awaitHealthy(120);
    await sleep(SETTLE_MS);
    const rows = await Promise.all(['pod', 'host'].map((network) => measure(network, seconds, 'at the default plan')));
    // Fetching loads an HTTP client, which then stays.
    await fault('stage', 'healthy-hosts', { faulty: 'node2', peer: 'node1' });
    printTable([...rows, await measure('pod', seconds, 'while ten ingress hosts appear')]);
  } finally {
    await lab('down');
  }
}

// `measure LAB NODES`: runs the real lists, watches and joins inside the lab, and prints the table.
import { spawn } from 'node:child_process';
import { loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { createStore } from '../../../aggregator/inventory/store.ts';
import { type ApiClient, createApiClient } from '../../../aggregator/kube/api-client.ts';
import { watchSources } from '../../../aggregator/kube/sources.ts';
import { greatest, median } from '../../../core/basics/collections.ts';
import type { Inventory } from '../../../core/cluster/inventory.ts';
import { API, connectAdmin } from './admin.ts';
import { CHANGES } from './changes.ts';
import { NAMESPACE } from './objects.ts';

const TICK_MS = 500;
const LOAD_DEADLINE_MS = 120_000;
const CHURN_SECONDS = 30;
const CHANGES_EACH = 11;
const TARGET = { blockMs: 100, changeMs: 5 };
const LISTS = ['nodes', 'services', 'agentPods', 'dnsPods', 'hosts'] as const;

const [lab = '', size = ''] = process.argv.slice(2);
const nodes = Number(size);
const write = connectAdmin(lab);
const row = (what: string, target: string, measured: string, met?: boolean): void =>
  console.log(`| ${what} | ${target} | ${measured} | ${met === undefined ? '' : met ? 'yes' : 'no'} |`);
const mib = (bytes: number): string => `${Math.round(bytes / 2 ** 20)} MiB`;
const cpuMs = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1000;

function heap(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** The longest gap between turns of the event loop. On a busy machine, only its CPU time is our doing. */
function watchBlocks(): (what: string) => void {
  let last = { at: performance.now(), cpu: cpuMs() };
  const longest = { wall: 0, busy: 0 };
  const timer = setInterval(() => {
    const now = { at: performance.now(), cpu: cpuMs() };
    longest.wall = Math.max(longest.wall, now.at - last.at);
    longest.busy = Math.max(longest.busy, Math.min(now.at - last.at, now.cpu - last.cpu));
    last = now;
  }, 10);
  return (what) => {
    clearInterval(timer);
    const measured = `${longest.busy.toFixed(0)} ms of CPU; ${longest.wall.toFixed(0)} ms by the clock`;
    row(`Longest block ${what}`, `${TARGET.blockMs} ms`, measured, longest.busy <= TARGET.blockMs);
  };
}

const { signal } = new AbortController();
const config = { ...API, caFile: `${lab}/pki/ca.crt`, tokenFile: `${lab}/bench.token` };
const client = createApiClient({ config, endpoints: () => [], signal });
let calls = 0;
function counted<T>(call: T): T {
  calls++;
  return call;
}
const api: ApiClient = {
  json: (request) => counted(client.json(request)),
  stream: (request, read) => counted(client.stream(request, read)),
};

console.log('| What | Target | Measured | Met |\n|---|---|---|---|');
const empty = { heap: heap(), rss: process.memoryUsage().rss, at: performance.now(), cpu: cpuMs() };
let reportBlocks = watchBlocks();
const sources = watchSources(NAMESPACE, 'kube-system', { api, signal, log: pino({ level: 'warn' }, process.stderr) });
const inventory = createStore(sources, { namespace: NAMESPACE, aggregatorNode: 'node1' });

while (!inventory().loaded || inventory().hosts.length < nodes) {
  if (performance.now() - empty.at > LOAD_DEADLINE_MS) throw new Error('The inventory did not load.');
  await sleep(TICK_MS);
}
// The hosts' backends are joined a share at a time.
for (let last: unknown; last !== inventory(); await sleep(0)) last = inventory();
const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
row('Objects', '', LISTS.map((list) => `${inventory()[list].length} ${list}`).join(', '));
row('First whole inventory', '', `${seconds(performance.now() - empty.at)}; ${seconds(cpuMs() - empty.cpu)} of CPU`);
row('API calls until then', '', String(calls));
await sleep(50);
reportBlocks('while loading');
row('Heap that the inventory keeps', '', mib(heap() - empty.heap));

function renewed(before: Inventory, after: Inventory): number[] {
  return LISTS.filter((list) => before[list] !== after[list]).map((list) => {
    const known = new Set<object>(before[list]);
    return after[list].filter((each) => !known.has(each)).length;
  });
}

for (const [kind, change] of Object.entries(CHANGES)) {
  const times: number[] = [];
  const touchesHosts = /ingress/i.test(kind);
  let kept = true;
  for (let turn = 0; turn < CHANGES_EACH; turn++) {
    const before = inventory();
    await change(write, Math.floor(Math.random() * nodes));
    // A random change may, seldom, be none.
    for (let tries = 0; tries < 100; tries++) {
      await sleep(20);
      const start = { at: performance.now(), cpu: cpuMs() };
      const after = inventory();
      if (after === before) continue;
      times.push(Math.min(performance.now() - start.at, cpuMs() - start.cpu));
      kept &&= renewed(before, after).every((count) => count <= 1);
      break;
    }
  }
  const typical = median(times) ?? Number.NaN;
  const limit = touchesHosts ? TARGET.blockMs : TARGET.changeMs;
  const measured = `median ${typical.toFixed(1)} ms, worst ${greatest(times).toFixed(1)} ms`;
  const identity = kept ? 'renews at most one object in a list' : 'renews unchanged objects';
  row(`Join after one changed ${kind}`, `${limit} ms`, `${measured}; ${identity}`, typical <= limit && kept);
}

const writer = spawn(process.execPath, [`${import.meta.dirname}/writer.mjs`, 'churn', lab, size], { stdio: 'inherit' });
process.on('exit', () => writer.kill());
await sleep(2000);
const before = { calls, cpu: cpuMs(), at: performance.now() };
reportBlocks = watchBlocks();
while (performance.now() - before.at < CHURN_SECONDS * 1000) {
  inventory();
  await sleep(TICK_MS);
}
if (writer.exitCode !== null) throw new Error('The churn stopped.');
const elapsedMs = performance.now() - before.at;
row('CPU under 40 changes a second', '', `${((1000 * (cpuMs() - before.cpu)) / elapsedMs).toFixed(0)} millicores`);
row('API calls a second under churn', '', ((1000 * (calls - before.calls)) / elapsedMs).toFixed(1));
reportBlocks('under churn');
row('Peak resident memory', '', `${mib(process.resourceUsage().maxRSS * 1024)}, from ${mib(empty.rss)} when empty`);
row("The machine's load", '', loadavg()[0]?.toFixed(1) ?? '');
process.exit(0);

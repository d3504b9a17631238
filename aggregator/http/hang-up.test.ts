import { once } from 'node:events';
import { request } from 'node:http';
import { setImmediate as yieldToIo } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { createSweeps, MAX_CONCURRENT_SWEEPS } from '../../core/loop/sweeps.ts';
import { plan } from '../../core/plan/plan.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGENTS, RESOLV_CONF } from '../../demo/cluster/layout.ts';
import { createRoutes } from '../api/routes.ts';
import { startHttpServer } from './server.ts';

/** Its clock stands still and its probes never end, so only a hang-up ends a sweep. */
function stuckWorld() {
  const agents = AGENTS.map(({ node, network }) => ({
    node,
    network,
    reporting: true,
    facts: { resolvConf: RESOLV_CONF[network], hostsFile: '', echoPort: 9852, listenErrors: [] },
  }));
  const known = { now: 0, startedAt: 0, inventory: INVENTORY, agents, settings: DEFAULT_SETTINGS };
  const topology = buildTopology(INVENTORY, agents);
  const situation = { ...known, topology, plan: plan(INVENTORY, topology, DEFAULT_SETTINGS, 0) };
  return { situation: () => situation, run: () => new Promise(() => {}), sleep: () => yieldToIo() };
}

async function setUp() {
  const world = stuckWorld();
  const sweeps = createSweeps(world);
  const log = { error: vi.fn() };
  const routes = createRoutes({ world, sweeps, catchUp: async () => {} });
  const { port, stop } = await startHttpServer({ routes, log, apiToken: () => 't', address: '127.0.0.1', port: 0 });
  onTestFinished(stop);
  const post = (query = '', headers = {}) =>
    request(`http://127.0.0.1:${port}/api/v1/sweeps${query}`, {
      method: 'POST',
      headers: { 'X-Whydns-Token': 't', ...headers },
    }).on('error', () => {});
  return { sweeps, log, post, port };
}

test('sweeps whose callers hang up free their slots, and the one for evidence', async () => {
  const { sweeps, log, post } = await setUp();
  for (let round = 0; round < 2; round++) {
    const callers = Array.from({ length: MAX_CONCURRENT_SWEEPS }, (_, n) => post(n ? '' : '?evidence=true').end('{}'));
    await expect.poll(sweeps.running, { timeout: 10_000 }).toHaveLength(MAX_CONCURRENT_SWEEPS);
    for (const caller of callers) caller.destroy();
    await expect.poll(sweeps.running, { timeout: 10_000 }).toEqual([]);
  }
  expect(log.error).not.toHaveBeenCalled();
});

test('a half-sent request logs no error', async () => {
  const { log, post, port } = await setUp();
  const caller = post('', { 'Content-Length': 100, Expect: '100-continue' });
  await once(caller, 'continue');
  await new Promise((sent) => caller.write('{"nodes"', sent));
  caller.destroy();
  // The server has seen the hang-up by the time that it answers a later connection.
  expect((await fetch(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
  expect(log.error).not.toHaveBeenCalled();
});

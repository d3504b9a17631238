import { expect, test } from 'vitest';
import type { HostInfo } from '../../core/cluster/host-info.ts';
import { createEvidenceStore } from '../../core/evidence/store.ts';
import { denied, fetched, found, ingress, observation } from '../../core/ingress/links/test-observations.ts';
import { concernsTenant } from '../../core/kinds/traits.ts';
import { createBudget } from '../../core/loop/budget.ts';
import { type Assessment, createMonitor, TICKS_PER_ROUND } from '../../core/loop/monitor.ts';
import type { Situation, World } from '../../core/loop/world.ts';
import { plan } from '../../core/plan/plan.ts';
import type { HostProbe, Probe } from '../../core/probes/probe.ts';
import { buildReport } from '../../core/report/report.ts';
import { createModel } from './model.ts';
import { slowTest } from './sample.ts';

const GRACE_SECONDS = 20;
// Steady probing and follow-ups each have two a second, and save up ten and six.
const STEADY = { perSecond: 2, burst: 10 };
const IN_ALL = { perSecond: 4, burst: 16 };

const hostOf = (name: string, address = '11.0.0.1', changedAt = 0): HostInfo => ({
  name: `${name}.example.com`,
  namespace: 'shop',
  sources: [ingress({ addresses: [address] })],
  changedAt,
});
const manyHosts = (addresses: number) =>
  Array.from({ length: 5000 }, (_, index) => hostOf(`h${index}`, `11.0.0.${1 + (index % addresses)}`));

/** The real monitor over the model's cluster, with hosts whose record is there or not. */
async function monitorHosts(
  given: HostInfo[],
  isMissing: (name: string) => boolean = () => false,
  denialTtl: (now: number) => number = () => 0,
) {
  let hosts = given;
  const model = createModel({ nodes: 3, settings: { hostGraceMs: GRACE_SECONDS * 1000 } });
  await model.advance(0);
  const { clock } = model.cluster;
  const runs: { probe: Probe; at: number }[] = [];
  let last: Situation | undefined;
  let latest: Assessment;

  function see({ host, cachePolicy }: HostProbe) {
    if (isMissing(host.name))
      return observation({ authority: denied(), pod: cachePolicy === 'once' ? denied() : undefined });
    const address = host.sources[0]?.addresses[0] ?? '';
    const fetches = [fetched(address, [{ status: 404 }])];
    const ttl = denialTtl(clock.now());
    if (ttl > 0) {
      const { soaZone, soaServer } = denied();
      return observation({ authority: { ...found(address), soaZone, soaServer }, pod: { ...denied(), ttl } });
    }
    return observation({ authority: found(address), pod: found(address), ownAddresses: [address], fetches });
  }

  const world: World = {
    sleep: model.advance,
    situation() {
      const now = clock.now();
      if (!last || now >= last.plan.validUntil) {
        const base = model.world.situation();
        const inventory = { ...base.inventory, hosts };
        last = { ...base, inventory, plan: plan(inventory, base.topology, base.settings, now) };
      }
      return { ...last, now };
    },
    async run(probe) {
      const at = clock.now();
      if (concernsTenant(probe)) runs.push({ probe, at });
      return probe.kind === 'host' ? { at, ending: 'answered', rttMs: 1, host: see(probe) } : model.world.run(probe);
    },
  };
  const monitor = createMonitor(world, createEvidenceStore());
  const tickMs = world.situation().settings.roundMs / TICKS_PER_ROUND;

  return {
    runs,
    hostProbes: () => runs.flatMap(({ probe }) => (probe.kind === 'host' ? [probe] : [])),
    add(name: string) {
      hosts.push(hostOf(name, undefined, clock.now()));
      last = undefined;
    },
    removeAll() {
      hosts = [];
      last = undefined;
    },
    findings: () => buildReport(latest).findings.filter(({ scope }) => scope === 'tenant'),
    /** Resolves to the findings about hosts that were open at any tick. */
    async pass(seconds: number) {
      const open = new Set<string>();
      for (let ms = 0; ms < seconds * 1000; ms += tickMs) {
        latest = monitor.tick().assessment;
        for (const { id, tenant } of latest.findings) if (tenant) open.add(id);
        await model.advance(tickMs);
        await model.advance(0);
      }
      return [...open];
    },
  };
}

/** The most by which any stretch of time exceeds the rate. */
function worstBurst(runs: { at: number }[], perSecond: number) {
  return Math.max(
    ...runs.flatMap((first, index) =>
      runs.slice(index).map(({ at }, more) => more + 1 - ((at - first.at) / 1000) * perSecond),
    ),
  );
}

slowTest('5,000 healthy hosts take turns within the budget, shared among the nodes', async () => {
  const { pass, runs, hostProbes } = await monitorHosts(manyHosts(50));
  expect(await pass(30)).toEqual([]);
  expect(worstBurst(runs, STEADY.perSecond)).toBeLessThanOrEqual(STEADY.burst);
  expect(runs.length).toBeGreaterThanOrEqual(30 * STEADY.perSecond);
  expect(new Set(hostProbes().map(({ host }) => host.name)).size).toBe(runs.length);
  expect(new Set(hostProbes().map(({ node }) => node)).size).toBe(3);
});

slowTest('5,000 failing hosts behind one address stay within the budget, and are still reported', async () => {
  const { pass, runs } = await monitorHosts(manyHosts(1), () => true);
  expect(await pass(40)).toEqual([expect.stringMatching(/^host-record-missing\/shared-/)]);
  expect(worstBurst(runs, IN_ALL.perSecond)).toBeLessThanOrEqual(IN_ALL.burst);
});

slowTest('a new host goes before thousands that were never probed', async () => {
  const { pass, add, runs, hostProbes } = await monitorHosts(manyHosts(50));
  await pass(5);
  runs.length = 0;
  add('new');
  await pass(1);
  expect(hostProbes()[0]?.host.name).toBe('new.example.com');
});

slowTest('a failing host is confirmed and cleared while thousands wait their turn', async () => {
  let missing = 'h3.example.com';
  const { pass } = await monitorHosts(manyHosts(50), (name) => name === missing);
  expect(await pass(10)).toEqual(['host-record-missing/h3.example.com']);
  missing = '';
  await pass(40);
  expect(await pass(1)).toEqual([]);
});

test('no cache hears of a new host without a record, and nothing is reported, until its grace ends', async () => {
  const { pass, add, runs } = await monitorHosts([], () => true);
  add('new');
  expect(await pass(GRACE_SECONDS)).toEqual([]);
  const asked = () => new Set(runs.map(({ probe }) => (probe.kind === 'host' ? probe.cachePolicy : probe.kind)));
  expect(asked()).toEqual(new Set(['if-known']));
  runs.length = 0;
  expect(await pass(10)).toEqual(['host-record-missing/new.example.com']);
  expect(asked()).toContain('once');
  // Once that is confirmed, the denial is left to age out of the cache.
  await pass(30);
  runs.length = 0;
  expect(await pass(30)).toHaveLength(1);
  expect(asked()).toEqual(new Set(['unless-denied']));
});

test('a cached denial with seconds to live opens no finding', async () => {
  let expiresAt: number | undefined;
  const ttl = (now: number) => {
    expiresAt ??= now + 12_000;
    return Math.ceil((expiresAt - now) / 1000);
  };
  const { pass } = await monitorHosts([hostOf('late')], undefined, ttl);
  expect(await pass(40)).toEqual([]);
});

test.each([5, 15, 600])('a denial that outlives its TTL of %i s, or has long to live, is reported', async (ttl) => {
  const { pass } = await monitorHosts([hostOf('late')], undefined, () => ttl);
  expect(await pass(30)).toEqual(['host-record-negative-cached/late.example.com']);
});

slowTest('a crowded address is held to its own rate, and leaves the rest to others', () => {
  const budget = createBudget(1);
  const rates = { cluster: 0, upstream: 0, api: 0, hosts: 20, hostsPerAddress: 8 };
  const started = (address: string, now: number) =>
    manyHosts(1).filter(({ name }) => budget({ kind: 'host', host: hostOf(name, address) } as HostProbe, now, rates))
      .length;
  expect(['11.0.0.1', '11.0.0.2', '11.0.0.3'].map((address) => started(address, 0))).toEqual([8, 8, 4]);
  expect(started('11.0.0.1', 500)).toBe(4);
});

slowTest('500 hosts that lose their wildcard record give one finding, which clears soon after the repair', async () => {
  let isLost = false;
  const { pass, findings } = await monitorHosts(manyHosts(1).slice(0, 500), () => isLost);
  await pass(260);
  isLost = true;
  const opened = await pass(20);
  expect(opened).toHaveLength(1);
  const [, failing, more] = /^(\d+) ingress hosts fail .* (\d+) more hosts/.exec(findings()[0].summary);
  expect(Number(failing) + Number(more)).toBe(500);
  expect(findings()[0].fix).toContain('*.example.com');
  expect(await pass(180)).toEqual(opened);
  expect(findings()[0].names).toHaveLength(500);
  isLost = false;
  expect(await pass(25)).toEqual(opened);
  expect(await pass(180)).toEqual([]);
});

slowTest(
  'a shared finding stays open while some of its hosts still fail, and ends as one for each of the last',
  async () => {
    let mended = 0;
    const { pass, findings } = await monitorHosts(
      manyHosts(1).slice(0, 40),
      (name) => Number(/\d+/.exec(name)) >= mended,
    );
    const opened = await pass(40);
    mended = 30;
    for (let turn = 0; turn < 60; turn++) expect(await pass(1)).toEqual(opened);
    expect(findings()[0].names).toHaveLength(10);
    mended = 38;
    await pass(60);
    expect(findings().map(({ names }) => names)).toEqual([['h38.example.com'], ['h39.example.com']]);
  },
);

test('confirmedAt moves only when the host has been probed again', async () => {
  const { pass, findings, runs } = await monitorHosts([hostOf('gone')], () => true);
  await pass(120);
  for (let turn = 0; turn < 20; turn++) {
    const probedAt = runs.findLast(({ probe }) => probe.kind === 'host').at;
    await pass(0.5);
    expect(Date.parse(findings()[0].confirmedAt)).toBe(probedAt);
  }
});

test('the finding of a muted Ingress that is deleted stays muted until it clears', async () => {
  const host = hostOf('old');
  host.sources[0].mute = { reason: 'moving' };
  const { pass, findings, removeAll } = await monitorHosts([host], () => true);
  await pass(20);
  removeAll();
  await pass(1);
  expect(findings().map(({ severity }) => severity)).toEqual(['info']);
  await pass(15);
  expect(findings()).toEqual([]);
});

import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { decodeState, EMPTY_STATE, encodeState } from '../../core/report/stored-state.ts';
import { createAddresses } from './addresses.ts';
import { createNotifier } from './notifier.ts';
import { MAX_ATTEMPTS, MAX_WAITING } from './outbox.ts';
import { createWebhook } from './webhook.ts';

const finding = (id, more = {}) => ({
  id,
  code: id,
  severity: 'critical',
  summary: 'It broke.',
  evidence: [],
  fix: 'Mend it.',
  since: 1,
  confirmedAt: 1,
  ...more,
});
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** A real receiver on loopback. The notifier's waits take no time, and move its clock. */
async function setUp({ format = 'json', restored = EMPTY_STATE, statuses = [], host = 'hooks.secret.test' } = {}) {
  const seen = {
    bodies: [],
    paths: [],
    logs: [],
    waits: [],
    delivered: 0,
    dropped: 0,
    failed: 0,
    now: 0,
    resolves: true,
  };
  const server = createServer(async (request, response) => {
    seen.bodies.push(await json(request));
    seen.paths.push(request.url);
    response
      .writeHead(statuses.shift() ?? 200, { 'retry-after': seen.bodies.length === 3 ? 30 : 0, location: '/other' })
      .end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  const write = (text) => writeFileSync(join(folder, 'url'), text);
  const url = `http://${host}:${server.address().port}/secret-path`;
  write(`\ufeff${url}\r\n`);
  const resolve = async (name) => (seen.resolves ? ['127.0.0.1'] : Promise.reject(new Error(`no ${name}`)));
  const services = () => [{ name: 'bot', namespace: 'ops', clusterIps: ['127.0.0.1'], endpoints: [] }];
  const notifier = createNotifier({
    settings: { format, clusterName: 'prod' },
    webhook: createWebhook(join(folder, 'url'), createAddresses(services, resolve)),
    restored,
    log: pino({}, { write: (line) => seen.logs.push(line) }),
    counts: {
      settled(result, amount) {
        seen[result] += amount;
      },
      attemptFailed: () => seen.failed++,
      waiting() {},
    },
    now: () => seen.now,
    async wait(ms) {
      seen.waits.push(ms);
      seen.now += ms;
    },
  });
  onTestFinished(() => {
    notifier.stop();
    server.close();
    rmSync(folder, { recursive: true });
  });
  const settings = { ...DEFAULT_SETTINGS, mutes: [{ code: 'muted', reason: 'known' }] };
  const show = (...findings) =>
    notifier.update({ findings, snapshot: { now: 5, settings, inventory: { loaded: true, hosts: [] } } });
  const events = () => seen.bodies.map((body) => body.events.map((each) => `${each.event} ${each.finding.id}`).join());
  const settled = (amount) => eventually(() => expect(seen.delivered + seen.dropped).toBe(amount));
  return { seen, notifier, show, events, settled, write, url, server };
}

test('tells once of an opening and a clearing, and never of info or muted findings', async () => {
  const { seen, show, events, settled, notifier } = await setUp();
  const all = [finding('cut'), finding('note', { severity: 'info' }), finding('muted')];
  show(...all);
  show(...all);
  await settled(1);
  expect(notifier.notified()).toEqual(['cut']);
  show();
  await settled(2);
  expect(events()).toEqual(['opened cut', 'cleared cut']);
  expect([seen.paths[0], seen.bodies[0].cluster, notifier.notified()]).toEqual(['/secret-path', 'prod', []]);
});

test('retries the same message with backoff, and keeps later ones behind it', async () => {
  const { seen, show, events, settled } = await setUp({ statuses: [500, 503, 429] });
  show(finding('cut'));
  await eventually(() => expect(seen.failed).toBeGreaterThan(0));
  show();
  await settled(2);
  expect(events()).toEqual([...Array(4).fill('opened cut'), 'cleared cut']);
  expect(new Set(seen.bodies.map(({ id }) => id)).size).toBe(2);
  expect(seen.waits.slice(1, 4)).toEqual([1000, 2000, 30_000]);
});

test.each([404, 302])('gives up at once on a %i', async (status) => {
  const { seen, show, settled, notifier } = await setUp({ statuses: [status] });
  show(finding('cut'));
  await settled(1);
  expect([seen.paths, seen.dropped, notifier.notified()]).toEqual([['/secret-path'], 1, []]);
});

test.each([
  ['a closed port', ({ server }) => server.close(), 'ECONNREFUSED'],
  ['a name that does not resolve', ({ seen }) => Object.assign(seen, { resolves: false }), 'does not resolve'],
  ['text that is no URL', ({ write }) => write('hooks.secret.test/secret-path'), 'one http or https URL'],
  ['an empty Secret', ({ write }) => write(''), 'is missing'],
])('with %s it gives up in the end, and logs why but no part of the URL', async (_, spoil, reason) => {
  const staged = await setUp();
  spoil(staged);
  staged.show(finding('cut'));
  await staged.settled(1);
  expect(staged.seen).toMatchObject({ dropped: 1, failed: MAX_ATTEMPTS });
  expect(staged.seen.logs.at(-1)).toContain(reason);
  expect(staged.seen.logs.join()).not.toMatch(/secret[.-]/);
});

test('keeps the last good address when the resolver fails', async () => {
  const { seen, show, settled } = await setUp();
  show(finding('cut'));
  await settled(1);
  seen.resolves = false;
  show();
  await settled(2);
  expect(seen.failed).toBe(0);
});

test.each([
  ['bot.ops.svc', 1],
  ['bot.ops.svc.cluster.local.', 1],
  ['bot.ops', 0],
])('with no resolver, %s gets %i', async (host, delivered) => {
  const { seen, show, settled } = await setUp({ host });
  seen.resolves = false;
  show(finding('cut'));
  await settled(1);
  expect(seen.delivered).toBe(delivered);
});

test('a wide outage is one message, which keeps the gravest finding', async () => {
  const { seen, show, settled } = await setUp({ format: 'slack' });
  const hosts = Array.from({ length: MAX_WAITING + 9 }, (_, index) => finding(`host${index}`, { severity: 'warning' }));
  show(...hosts, finding('cut'));
  await settled(MAX_WAITING + 10);
  expect([seen.bodies.length, seen.dropped]).toEqual([1, 10]);
  expect(JSON.stringify(seen.bodies[0].blocks.slice(-2))).toMatch(/CRITICAL cut.*And 990 more changes/);
});

test('a finding that flaps gets one message a minute after the first five', async () => {
  const { seen, show, settled } = await setUp();
  for (let turn = 1; turn <= 8; turn++) {
    show(...(turn % 2 ? [finding('cut')] : []));
    await settled(turn);
  }
  expect(seen.waits.slice(4)).toEqual([2000, 52_000, 60_000, 60_000]);
});

test('after a restart it repeats nothing, and sends what had not arrived', async () => {
  const open = ['told', 'untold', 'ended'].map((id) => ({ finding: finding(id), claims: [] }));
  const restored = decodeState(encodeState({ ...EMPTY_STATE, open, notified: ['told', 'ended'] }));
  const { show, events, settled } = await setUp({ restored });
  show(finding('told'), finding('untold'));
  await settled(2);
  expect(events()).toEqual(['cleared ended,opened untold']);
});

test("the cluster's text is only text to Slack", async () => {
  const { seen, show, settled } = await setUp({ format: 'slack' });
  show(finding('cut', { summary: '<!channel> <http://a.test|b> @here', fix: '&'.repeat(1000) }));
  await settled(1);
  const [{ text, blocks }] = seen.bodies;
  expect(text).toBe('whydns in prod: CRITICAL cut');
  expect(JSON.stringify(blocks)).not.toMatch(/[<>]|@here|mrkdwn/);
  expect(blocks[1].text.text).toContain('&lt;!channel&gt;');
  expect(blocks[1].text.text.length).toBeLessThanOrEqual(3000);
});

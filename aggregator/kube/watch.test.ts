import { expect, test, vi } from 'vitest';
import { reply, startFakeApi } from './fake-api-server.ts';
import { watch } from './watch.ts';

// Every wait between attempts is a twentieth as long.
vi.mock('./retry.ts', async (original) => {
  const retry = await original();
  return { ...retry, pause: (ms, signal) => retry.pause(ms / 20, signal) };
});

const THINGS = '/things';
const until = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });
const thing = (name, value = 1) => ({ metadata: { name }, spec: { value } });
const slim = (object) => ({ id: `${object.metadata.name}=${object.spec.value}` });

async function start(options = {}, prepare = () => {}) {
  const fake = await startFakeApi();
  for (const name of ['a', 'b', 'c']) fake.put(THINGS, thing(name));
  prepare(fake);
  const things = watch({ path: THINGS, pageSize: 2, slim }, { ...fake.context, ...options });
  const holds = (...ids) => until(() => expect(things.items().map((it) => it.id)).toEqual(ids));
  const watching = () => until(() => expect(fake.watchers.size).toBe(1));
  return { fake, things, holds, watching };
}

test('lists in pages, follows changes, and survives odd objects and lines', async () => {
  const { fake, holds, watching } = await start({}, (fake) => fake.put(THINGS, { metadata: { name: 'odd' } }));
  await holds('a=1', 'b=1', 'c=1');
  await watching();
  fake.send(THINGS, 'not json\nnull\n');
  fake.put(THINGS, { metadata: { name: 'odder' } });
  fake.put(THINGS, thing('b', 2));
  fake.remove(THINGS, 'a');
  await holds('b=2', 'c=1');
  expect(fake.requests).toHaveLength(3);
});

test('keeps the list through a heartbeat, and resumes from a bookmark after a restart of the server', async () => {
  const { fake, things, watching } = await start();
  await watching();
  const before = things.items();
  fake.put(THINGS, { ...thing('a'), status: { heartbeat: 2 } });
  fake.send(THINGS, '{"type":"BOOKMARK","object":{"metadata":{"resourceVersion":"77"}}}\n');
  for (const response of fake.watchers.keys()) await new Promise((resolve) => response.end(resolve));
  fake.stop();
  await until(() => expect(things.state().brokenSince).toBeDefined());
  fake.resume();
  await until(() => expect(things.state().brokenSince).toBeUndefined());
  expect(fake.requests.at(-1).url.searchParams.get('resourceVersion')).toBe('77');
  expect(things.items()).toBe(before);
});

test.each([
  ['a status', (response) => reply(response, 410, {})],
  ['an event', (response) => response.end('{"type":"ERROR","object":{"code":410}}\n')],
])('lists again after 410 as %s, and finds what was deleted', async (_, expire) => {
  const { holds } = await start({}, (fake) =>
    fake.handlers.set(THINGS, (response, url) => {
      if (!url.searchParams.has('watch') || !fake.objects.delete(`${THINGS}/b`)) return false;
      return expire(response);
    }),
  );
  await holds('a=1', 'c=1');
});

test('gives up a watch that has gone silent', async () => {
  const { fake, holds, watching } = await start({ watchSeconds: 0.4 });
  await watching();
  fake.watchers.clear();
  fake.put(THINGS, thing('d'));
  await holds('a=1', 'b=1', 'c=1', 'd=1');
});

test.each([
  [403, 'things is forbidden'],
  [404, 'type not installed'],
])('a lasting %i is a gap until it ends', async (code, gap) => {
  const { fake, things, holds } = await start({}, (fake) =>
    fake.handlers.set(THINGS, (response) => reply(response, code, { message: 'things is forbidden' })),
  );
  await until(() => expect(things.state()).toMatchObject({ listed: false, gap }));
  fake.handlers.clear();
  await holds('a=1', 'b=1', 'c=1');
  await until(() => expect(things.state()).toEqual({ listed: true }));
});

test('says when there are more objects than it keeps', async () => {
  const { things, holds } = await start({ maxObjects: 2 });
  await holds('a=1', 'b=1');
  expect(things.state().gap).toBe('more than 2 objects');
});

test.each([
  [true, [0, 2]],
  [false, [0, 0]],
])('with gradual %s, a first list shows %j objects as its pages are asked for', async (gradual, expected) => {
  const fake = await startFakeApi();
  for (const name of ['a', 'b', 'c']) fake.put(THINGS, thing(name));
  const shown = [];
  async function json(request) {
    await null;
    shown.push(things.items().length);
    expect(things.state().listed).toBe(false);
    return fake.context.api.json(request);
  }
  const things = watch(
    { path: THINGS, pageSize: 2, gradual, slim },
    { ...fake.context, api: { ...fake.context.api, json } },
  );
  await until(() => expect(things.state().listed).toBe(true));
  expect(shown).toEqual(expected);
  expect(things.items()).toHaveLength(3);
});

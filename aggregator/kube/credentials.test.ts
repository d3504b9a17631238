import { expect, test } from 'vitest';
import { createKeys, encodeKeys } from '../trust/keys.ts';
import { establishCredentials } from './credentials.ts';
import { decodeDirectory } from './directory.ts';
import { reply, startFakeApi } from './fake-api-server.ts';
import { createStoredObjects } from './stored-objects.ts';

const SECRETS = '/api/v1/namespaces/ns/secrets';
const SECRET = `${SECRETS}/whydns-keys`;
const DIRECTORY = '/api/v1/namespaces/ns/configmaps/whydns-directory';
const location = { grpcPort: 9850, relayPort: 9854, podAddresses: ['10.244.1.5'], hostAddresses: ['192.0.2.1'] };
const base64 = (text) => Buffer.from(text).toString('base64');
const writes = (fake) => fake.requests.filter((it) => it.method !== 'GET');

function establish(fake, options = {}) {
  const objects = createStoredObjects(fake.context.api, 'ns', { name: 'whydns-aggregator', uid: 'u' });
  return establishCredentials({ ...fake.context, objects, namespace: 'ns', location, ...options });
}

test('retries until it may create its objects, then leaves them alone, and restores them if deleted', async () => {
  const fake = await startFakeApi();
  fake.handlers.set(SECRETS, (response) => fake.handlers.delete(SECRETS) && reply(response, 403, {}));
  const keeper = await establish(fake);
  const first = keeper.current();
  const stored = [SECRET, DIRECTORY].map((path) => fake.objects.get(path).data);
  expect(decodeDirectory(stored[1]['directory.json'])).toEqual(first.directory);

  fake.requests.length = 0;
  expect(await keeper.recheck()).toBe(true);
  expect(writes(fake)).toEqual([]);

  fake.objects.clear();
  await keeper.recheck();
  expect([SECRET, DIRECTORY].map((path) => fake.objects.get(path).data)).toEqual(stored);
  expect(keeper.current()).toBe(first);
});

test('a successor reuses the keys, and its directory is newer even if its clock is behind', async () => {
  const fake = await startFakeApi();
  const first = (await establish(fake)).current();
  const moved = { location: { ...location, podAddresses: ['10.244.2.9'] }, now: () => Date.now() - 3_600_000 };
  const second = (await establish(fake, moved)).current();
  expect([second.apiToken, second.directory.caPem]).toEqual([first.apiToken, first.directory.caPem]);
  expect(second.directory.podAddresses).toEqual(['10.244.2.9']);
  expect(second.directory.issuedAtMs).toBeGreaterThan(first.directory.issuedAtMs);
});

test('renews the certificate when it is due, and takes up replaced keys but not spoilt ones', async () => {
  const fake = await startFakeApi();
  let now = Date.now();
  const keeper = await establish(fake, { now: () => now });
  const first = keeper.current();
  now += 2.5 * 365 * 86_400_000;
  await keeper.recheck();
  expect(keeper.current().serverCertificate).not.toBe(first.serverCertificate);
  expect(keeper.current().directory).toBe(first.directory);

  const keys = await createKeys();
  fake.objects.get(SECRET).data = encodeKeys(keys);
  await keeper.recheck();
  fake.objects.get(SECRET).data = {};
  expect(await keeper.recheck()).toBe(false);
  expect(keeper.current()).toMatchObject({ apiToken: keys.apiToken, directory: { caPem: keys.authority.certificate } });
  expect(fake.objects.get(SECRET).data).toEqual({});
});

test('warns once an hour of a CA that nears its end', async () => {
  const fake = await startFakeApi();
  const warnings = [];
  let now = Date.now();
  const keeper = await establish(fake, { now: () => now, log: { info() {}, warn: (text) => warnings.push(text) } });
  for (const [passMs, count] of [
    [0, 0],
    [(30 * 365 - 10) * 86_400_000, 1],
    [30_000, 1],
    [3_600_000, 2],
  ]) {
    now += passMs;
    await keeper.recheck();
    expect(warnings).toEqual(Array(count).fill(expect.stringContaining('the CA ends on')));
  }
});

test.each([
  [{ 'format-version': base64('2') }, /newer whydns/],
  [{ 'format-version': base64('one') }, /format-version/],
  [{ 'ca.key': base64('junk') }, /not valid PEM/],
  [{ 'ca.crt': undefined }, /has no ca.crt/],
  [{ 'api-token': base64('short') }, /api-token/],
])('refuses to start from, or overwrite, a Secret with %o', async (damage, message) => {
  const fake = await startFakeApi();
  fake.put(SECRETS, { metadata: { name: 'whydns-keys' }, data: { ...encodeKeys(await createKeys()), ...damage } });
  await expect(establish(fake)).rejects.toThrow(message);
  expect(writes(fake)).toEqual([]);
});

const MINE = `${SECRETS}/mine`;
const TOKEN = 'a-token-of-my-own-choice';

test('waits for an existing Secret with only a token, follows it, and never writes or restores it', async () => {
  const fake = await startFakeApi();
  fake.objects.set(MINE, { data: { 'api-token': base64(`${TOKEN}\n`) } });
  fake.handlers.set(MINE, (response) => fake.handlers.delete(MINE) && reply(response, 404, {}));
  const keeper = await establish(fake, { secretName: 'mine' });
  const { apiToken, directory } = keeper.current();
  expect(apiToken).toBe(TOKEN);
  expect(base64(directory.caPem)).toBe(fake.objects.get(SECRET).data['ca.crt']);

  fake.requests.length = 0;
  fake.objects.set(MINE, { data: { 'api-token': base64(`${TOKEN}-2`) } });
  await keeper.recheck();
  fake.objects.delete(MINE);
  expect(await keeper.recheck()).toBe(false);
  expect(keeper.current()).toMatchObject({ apiToken: `${TOKEN}-2`, directory });
  expect(writes(fake)).toEqual([]);
});

test('makes no Secret when the existing one brings a CA', async () => {
  const fake = await startFakeApi();
  const keys = await createKeys();
  const { 'format-version': _, ...data } = encodeKeys(keys);
  fake.objects.set(MINE, { data });
  expect((await establish(fake, { secretName: 'mine' })).current().directory.caPem).toBe(keys.authority.certificate);
  expect(fake.objects.has(SECRET)).toBe(false);
});

test.each([
  [{ token: base64(TOKEN) }, 'it has no api-token'],
  [{ 'api-token': base64('short') }, 'api-token is not 16'],
  [{ 'api-token': base64(TOKEN), 'ca.crt': base64('half') }, 'it has no ca.key'],
])('names the existing Secret that holds %j', async (data, problem) => {
  const fake = await startFakeApi();
  fake.objects.set(MINE, { data });
  await expect(establish(fake, { secretName: 'mine' })).rejects.toThrow(`The Secret mine cannot be used: ${problem}`);
});

test('one that was cut off yields to its successor, and takes over again only if it outlasts a stop', async () => {
  const fake = await startFakeApi();
  let now = Date.now();
  const old = await establish(fake, { now: () => now });
  fake.stop();
  await old.recheck();
  expect(old.isInCharge()).toBe(false);

  fake.resume();
  await establish(fake, { location: { ...location, podAddresses: ['10.244.2.9'] } });
  fake.requests.length = 0;
  await old.recheck();
  expect([old.isInCharge(), writes(fake)]).toEqual([false, []]);

  now += 180_000;
  await old.recheck();
  expect(old.isInCharge()).toBe(true);
  expect(decodeDirectory(fake.objects.get(DIRECTORY).data['directory.json']).podAddresses).toEqual(['10.244.1.5']);
});

test("a large cluster's directory slows agents down, and a successor that has not read the nodes keeps it so", async () => {
  const fake = await startFakeApi();
  let nodes: number | undefined;
  const keeper = await establish(fake, { countNodes: () => nodes });
  expect(keeper.current().directory.slowdown).toBe(0);
  nodes = 5000;
  await keeper.recheck();
  expect(decodeDirectory(fake.objects.get(DIRECTORY).data['directory.json']).slowdown).toBe(2);
  expect((await establish(fake, { countNodes: () => undefined })).current().directory.slowdown).toBe(2);
});

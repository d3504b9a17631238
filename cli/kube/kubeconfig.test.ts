import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../test/cli/whydns.ts';
import { loadAccess } from './kubeconfig.ts';

const configOf = (name, user) => ({
  'current-context': name,
  contexts: [{ name, context: { cluster: name, user: name } }],
  clusters: [{ name, cluster: { server: `https://${name}.test` } }],
  users: [{ name, user }],
});

function environment(...configs) {
  const folder = temporaryFolder();
  const files = configs.map((config, index) => {
    const file = join(folder, String(index));
    writeFileSync(file, typeof config === 'string' ? config : JSON.stringify(config));
    return file;
  });
  return { KUBECONFIG: [join(folder, 'missing'), ...files].join(delimiter) };
}

async function resolved(options, env) {
  const { server, request } = await loadAccess(options, env);
  return [server.host, ...Object.values(request.headers)];
}

test('files merge as with kubectl, and flags win', async () => {
  const env = environment(configOf('a', { token: '1' }), configOf('a', { token: '2' }), configOf('b', { token: '3' }));
  expect(await resolved({}, env)).toEqual(['a.test', 'Bearer 1']);
  expect(await resolved({ context: 'b' }, env)).toEqual(['b.test', 'Bearer 3']);
  expect(await resolved({ cluster: 'b', as: 'jo' }, env)).toEqual(['b.test', 'Bearer 1', 'jo']);
  expect(await resolved({ user: 'b', server: 'c.test:6443' }, env)).toEqual(['c.test:6443', 'Bearer 3']);
  await expect(loadAccess({ context: 'c' }, env)).rejects.toThrow('no context "c". It has a and b.');
  await expect(loadAccess({}, environment())).rejects.toThrow('No cluster is configured');
});

test("a credential plugin's token is used, and its complaint shown", async () => {
  const plugin = (script) => environment(configOf('a', { exec: { command: process.execPath, args: ['-e', script] } }));
  expect(await resolved({}, plugin('console.log(`{"status":{"token":"x"}}`)'))).toEqual(['a.test', 'Bearer x']);
  await expect(loadAccess({}, plugin('console.error("log in first"); process.exit(1)'))).rejects.toThrow(
    'log in first',
  );
});

test('a broken file is not quoted', async () => {
  const error = await loadAccess({}, environment('token: hunter2\n  x: [')).catch((thrown) => thrown);
  expect(error.message).toMatch(/^Cannot read the kubeconfig/);
  expect(error.message).not.toContain('hunter2');
});

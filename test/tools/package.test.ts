// The command as a user gets it: installed from a tarball or a git URL, and run outside the checkout.
import { execFile } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import packet from 'dns-packet';
import { afterAll, beforeAll, expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const QUIET = ['--no-audit', '--no-fund', '--prefer-offline'];
const NAME = 'db.corp.test';

const folder = mkdtempSync(join(tmpdir(), 'whydns-package-'));
const source = join(folder, 'source');
const server = createSocket('udp4');
const asked = [];

// `npm run` passes its own project's settings down.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([key]) => !/^npm_(config_local_prefix|package_)/.test(key)),
);
const run = (cwd, program, ...args) => promisify(execFile)(program, args, { cwd, env });

beforeAll(async () => {
  // The working tree as a clone would hold it: with no dist and no node_modules.
  const { stdout } = await run(ROOT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(source, file));
  }
  await run(source, 'git', 'init');
  await run(source, 'git', 'add', '.');
  await run(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'test');

  server.on('message', (message, { port, address }) => {
    const { id, questions } = packet.decode(message);
    const [{ name, type }] = questions;
    asked.push(name);
    const answers = name === NAME && type === 'A' ? [{ name, type, ttl: 30, data: '127.0.0.1' }] : [];
    const flags = packet.RECURSION_DESIRED | packet.RECURSION_AVAILABLE | (name === NAME ? 0 : 3);
    server.send(packet.encode({ type: 'response', id, flags, questions, answers }), port, address);
  });
  await once(server.bind(0, '127.0.0.1'), 'listening');
  writeFileSync(join(folder, 'resolv.conf'), 'nameserver 127.0.0.1\n');
});

afterAll(() => {
  server.close();
  rmSync(folder, { recursive: true });
});

async function expectWorking(bin) {
  const flags = ['--server', `127.0.0.1:${server.address().port}`, '--resolv-conf', 'resolv.conf', '-o', 'json'];
  for (const command of ['whydns', 'kubectl-whydns']) {
    asked.length = 0;
    const { stdout } = await run(folder, join(bin, command), 'check', NAME, ...flags);
    expect(JSON.parse(stdout).status).toBe('healthy');
    expect(asked).toContain(NAME);
  }
  expect((await run(folder, join(bin, 'whydns'), 'runbook', 'overlay-broken')).stdout).toContain('## Fix it');
  // This loads the pieces that `check` does not.
  await expect(run(folder, join(bin, 'whydns'), 'status', '--kubeconfig', 'absent')).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Cannot read the kubeconfig'),
  });
}

test('installed from a git URL', async () => {
  const project = join(folder, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await run(project, 'npm', 'install', ...QUIET, `git+${pathToFileURL(source)}`);
  await expectWorking(join(project, 'node_modules/.bin'));
});

test('installed globally from the tarball of a fresh clone', async () => {
  await run(source, 'npm', 'ci', ...QUIET);
  await run(source, 'npm', 'pack', '--pack-destination', folder);
  const tarball = readdirSync(folder).find((file) => file.endsWith('.tgz'));
  const prefix = join(folder, 'global');
  await run(folder, 'npm', 'install', '--global', '--prefix', prefix, ...QUIET, `./${tarball}`);
  await expectWorking(join(prefix, 'bin'));
});

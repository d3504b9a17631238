import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';

const SCRIPT = fileURLToPath(new URL('past-limits.ts', import.meta.url));
const HEAP_MIB = 128;
const TIME_MS = 120_000;

test('past each limit comes a clear refusal, within a cap on memory and time', { timeout: 2 * TIME_MS }, async () => {
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // Bundled, it starts in a fraction of the time, and no loader shares its memory.
  const outfile = join(folder, 'past-limits.mjs');
  const js =
    "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";
  await build({ entryPoints: [SCRIPT], outfile, bundle: true, platform: 'node', format: 'esm', banner: { js } });
  const { stdout } = await promisify(execFile)(process.execPath, [`--max-old-space-size=${HEAP_MIB}`, outfile], {
    timeout: TIME_MS,
  });
  const like = (pattern) => expect.stringMatching(pattern);
  expect(JSON.parse(stdout)).toEqual({
    bystander: 'connected',
    messageSize: like(/^RESOURCE_EXHAUSTED .*larger than max.*1048576/),
    unreadable: 'INVALID_ARGUMENT the message could not be read',
    messageRate: 'RESOURCE_EXHAUSTED over the limit of 200 messages a second',
    byteRate: 'RESOURCE_EXHAUSTED over the limit of 256 KiB a second',
    streamRate: 'RESOURCE_EXHAUSTED over the limit of one new stream in 5 s',
    bodySize: like(/^413 .*over the limit of 262144 bytes/),
    bodyNesting: like(/^400 .*nests more than 64 deep/),
    names: like(/^400 .*has 501 entries; the limit is 500/),
    secondEvidence: like(/^429 .*Evidence is being sent/),
    sweepEvidence: like(/^429 .*Evidence is being sent/),
    evidenceMib: 150,
    fifthSweep: like(/^429 .*4 sweeps are running/),
    configNesting: like(/nests deeper than 32/),
    configKeys: like(/over 100 keys/),
    bundleSize: like(/over 256 MiB, the limit for a bundle/),
    bundleValues: like(/over 32,000,000 values/),
  });
});

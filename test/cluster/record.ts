import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT } from './lab.ts';
import type { Expectation } from './scenario.ts';

export async function record(scenario: string, expect: Expectation[], evidence: unknown): Promise<void> {
  if (!evidence) throw new Error('there is no evidence to record');
  const folder = join(ROOT, 'test/recorded');
  const recording = JSON.stringify({ scenario, expect, evidence });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, `${scenario}.json.gz`), gzipSync(recording, { level: 9 }));
}

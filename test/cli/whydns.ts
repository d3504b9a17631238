import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { run } from '../../cli/program.ts';

/** Runs the command in this process, one at a time. */
export async function whydns(...args) {
  const printed = { stdout: '', stderr: '' };
  const spies = Object.keys(printed).map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text) => {
      printed[name] += text;
      return true;
    }),
  );
  try {
    await run(args);
    return { ...printed, code: process.exitCode ?? 0, json: () => JSON.parse(printed.stdout) };
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'whydns-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

import { expect, test } from 'vitest';
import { findingLines } from './output.ts';

const AT = '2026-01-01T00:00:00Z';
const linesOf = (fix) =>
  findingLines(
    { severity: 'warning', code: 'c', nodes: [], names: [], since: AT, summary: 's', evidence: [], fix },
    AT,
    String,
  );

test('keeps a command that ends the fix on one line, and leaves prose alone', () => {
  const command = `whydns reach 'http://web:80/${'long/'.repeat(40)}' -n shop`;
  expect(linesOf(`See: kubectl get pods. Then run: ${command}`).map((line) => line.trim())).toContain(command);
  expect(linesOf('Run: kubectl get pods. Then wait.')).toContain('  Fix: Run: kubectl get pods. Then wait.');
});

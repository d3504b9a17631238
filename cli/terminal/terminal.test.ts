import { expect, test } from 'vitest';
import { painter } from './terminal.ts';

test.each([
  [true, {}, '\x1b[31mx\x1b[0m'],
  [false, {}, 'x'],
  [true, { NO_COLOR: '1', FORCE_COLOR: '1' }, 'x'],
  [true, { TERM: 'dumb' }, 'x'],
  [false, { FORCE_COLOR: '1' }, '\x1b[31mx\x1b[0m'],
])('colour with terminal %s and %o', (isTTY, env, painted) => {
  expect(painter({ isTTY }, env)('x', 'red')).toBe(painted);
});

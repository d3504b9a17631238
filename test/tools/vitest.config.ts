import { defineConfig } from 'vitest/config';

// Tests that need helm, promtool, actionlint or the npm registry. The install scripts beside them bring the programs.
export default defineConfig({
  test: { include: ['test/tools/**/*.test.ts'], testTimeout: 240_000, hookTimeout: 240_000 },
});

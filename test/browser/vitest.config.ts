import { defineConfig } from 'vitest/config';

// Tests that need Chromium, which install.sh brings. One file at a time, so that two browsers do not starve each other.
export default defineConfig({
  test: {
    include: ['test/browser/**/*.test.ts'],
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000 } },
  },
});

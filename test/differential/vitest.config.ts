import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/differential/**/*.test.ts'],
    // The lookups mostly wait, so many can share a core.
    maxConcurrency: 16,
    // A stalled machine can bend one run's timing. A wrong model is wrong every time.
    retry: 2,
    testTimeout: 60_000,
    // The first Go build compiles the standard library.
    hookTimeout: 600_000,
  },
});

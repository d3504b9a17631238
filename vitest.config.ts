import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['**/*.test.ts'],
    // These need root and programs beyond Node, and have commands of their own.
    exclude: ['node_modules/**', 'test/differential/**', 'test/browser/**', 'test/tools/**'],
    testTimeout: 30_000,
    hookTimeout: 30_000,
  },
});

import { defineConfig } from 'vitest/config';

// These need root and programs beyond Node, and have commands of their own.
const ELSEWHERE = ['node_modules/**', 'test/differential/**', 'test/browser/**', 'test/tools/**'];
// Tests that mock a module or the clock get modules of their own. The rest share theirs, which saves most of the loading.
const ISOLATED = ['agent/**', 'aggregator/{kube,fleet}/**', 'runtime/**', 'test/access/**'];
// Several staged clusters in one thread, at four times the pace, need the machine to themselves.
const ALONE = ['test/end-to-end.test.ts'];

export default defineConfig({
  test: {
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // Many tests mostly wait, so no core is kept free.
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          name: 'shared',
          isolate: false,
          include: ['**/*.test.ts'],
          exclude: [...ELSEWHERE, ...ISOLATED, ...ALONE],
        },
      },
      {
        extends: true,
        test: { name: 'isolated', include: ISOLATED.map((glob) => glob.replace(/\*\*$/, '**/*.test.ts')) },
      },
      { extends: true, test: { name: 'alone', include: ALONE, maxConcurrency: 3, sequence: { groupOrder: 1 } } },
    ],
  },
});

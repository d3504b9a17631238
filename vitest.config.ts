import { defineConfig } from 'vitest/config';

// These need root and programs beyond Node, and have commands of their own.
const ELSEWHERE = ['node_modules/**', 'test/differential/**', 'test/browser/**', 'test/tools/**'];
// These mock a module, so they need Vite and modules of their own. The rest share theirs, which saves most of the loading.
const ISOLATED = ['aggregator/kube/{kube-cluster,sources,watch}.test.ts'];
// Whole programs and staged clusters, which wait on real sockets.
const SOCKETS = [
  'agent/main.test.ts',
  'agent/shared-connection.test.ts',
  'cli/program.test.ts',
  'cli/explain/staged.test.ts',
  'cli/kube/proxy-agent.test.ts',
  'test/openapi.test.ts',
  'test/fuzz/past-limits.test.ts',
];
// Several staged clusters in one thread, at four times the pace, need the machine to themselves.
const ALONE = ['test/end-to-end.test.ts'];
const MODEL = ['test/model/**/*.test.ts'];
// The quick mode leaves these out, and plays a sample of the model's other files.
const MODEL_IN_DEPTH = ['test/model/{findings,incidents,load,reboot,stale}.test.ts'];

const SHARING = {
  isolate: false,
  execArgv: ['--import', new URL('test/loader/register.mjs', import.meta.url).href],
  experimental: { viteModuleRunner: false, nodeLoader: false },
};

// `npm test` sets the quick mode. Without it, every test runs.
export default defineConfig(({ mode }) => {
  const quick = mode === 'quick';
  const projects = [
    {
      ...SHARING,
      name: 'shared',
      include: ['**/*.test.ts'],
      exclude: [...ELSEWHERE, ...ISOLATED, ...SOCKETS, ...ALONE, ...MODEL],
    },
    { name: 'isolated', include: ISOLATED },
    {
      ...SHARING,
      name: 'model',
      include: MODEL,
      exclude: quick ? MODEL_IN_DEPTH : [],
      provide: { quick },
      // Its time is virtual, and CI runs it at the lowest priority, so a slow test is no failure.
      testTimeout: 600_000,
    },
  ];
  const waiting = [
    { ...SHARING, name: 'sockets', include: SOCKETS },
    { ...SHARING, name: 'alone', include: ALONE, maxConcurrency: 2, sequence: { groupOrder: 1 } },
  ];
  return {
    test: {
      // Many tests mostly wait, so no core is kept free.
      maxWorkers: '100%',
      projects: [...projects, ...(quick ? [] : waiting)].map((project) => ({
        test: { testTimeout: 30_000, hookTimeout: 30_000, ...project },
      })),
    },
  };
});

// Bundles each program named on the command line, or all that are shipped, into dist/.
import { readFileSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));

// Replaces the page's compiler with its result, so that the image needs neither esbuild nor the sources.
const precompilePage = {
  name: 'precompile-page',
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]page[\\/]compile\.mjs$/ }, async () => {
      // Imported late, since the agent's image is built without this folder.
      const { compileClient } = await import('../aggregator/page/compile.mjs');
      return { contents: `export const compileClient = () => (${JSON.stringify(compileClient())});` };
    });
  },
};

// The command installs from the manifest, and the npm package has no deploy folder.
const embedManifest = {
  name: 'embed-manifest',
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]preflight[\\/]manifest-text\.ts$/ }, () => {
      const text = readFileSync(new URL('../deploy/whydns.yaml', import.meta.url), 'utf8');
      return { contents: `export const MANIFEST = ${JSON.stringify(text)};` };
    });
  },
};

// Puts the runbooks' text in the bundle, so that a program finds them wherever it is installed.
const embedRunbooks = {
  name: 'embed-runbooks',
  setup({ onLoad }) {
    onLoad({ filter: /[\\/]runbook-files\.mjs$/ }, async () => {
      const { readRunbookFiles } = await import('../runtime/runbook-files.mjs');
      return { contents: `export const readRunbookFiles = () => (${JSON.stringify(readRunbookFiles())});` };
    });
  },
};

// Node holds all of a bundle's source in memory, run or not, and two agents run on every node.
const slimAgent = {
  name: 'slim-agent',
  setup({ onResolve, onLoad }) {
    // Of undici only the Client is used, and only by agents that fetch, so it gets a file of its own.
    onResolve({ filter: /^undici$/ }, ({ kind, path }) =>
      kind === 'entry-point' ? { path, namespace: 'client-only' } : { path: './agent-http.cjs', external: true },
    );
    onLoad({ filter: /^/, namespace: 'client-only' }, () => ({
      contents: "exports.Client = require('undici/lib/dispatcher/client.js');",
      resolveDir: root,
    }));
    // grpc-js loads this only to serve channelz or to read load reports, and the agent does neither.
    onResolve({ filter: /^@grpc\/proto-loader$/ }, () => ({ external: true }));
  },
};

const PROGRAMS = {
  agent: {
    entryPoints: { agent: 'agent/main.ts', 'agent-http': 'undici' },
    outdir: 'dist',
    plugins: [slimAgent],
    // An ES module's import of one of Node's own modules also loads all that the module would load lazily.
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    banner: {},
    supported: { 'dynamic-import': false },
  },
  aggregator: {
    entryPoints: { aggregator: 'aggregator/main.ts' },
    outdir: 'dist',
    plugins: [precompilePage, embedRunbooks],
  },
  // In pieces, so that a subcommand parses only what it needs. Quiet, since npm runs this on every install.
  cli: {
    entryPoints: { whydns: 'cli/main.ts' },
    outdir: 'dist/cli',
    splitting: true,
    plugins: [embedManifest, embedRunbooks],
    logLevel: 'warning',
  },
  // What the benchmarks start, built as the aggregator is.
  bench: {
    entryPoints: [
      'aggregator/subject',
      'aggregator/bare',
      'aggregator/load',
      'bundle/outage',
      'bundle/usage-at-exit',
      'inventory/writer',
      'inventory/measure',
      'metrics/compare',
    ].map((path) => `test/bench/${path}.ts`),
    entryNames: '[name]',
    outdir: 'dist/bench',
    plugins: [precompilePage, embedRunbooks],
    logLevel: 'warning',
  },
};

const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(PROGRAMS, name));
if (unknown !== undefined) {
  console.error(`bundle: no program "${unknown}"; choose from ${Object.keys(PROGRAMS).join(', ')}`);
  process.exit(2);
}

const common = {
  absWorkingDir: root,
  outExtension: { '.js': '.mjs' },
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  // Node keeps the source in memory, so shrink it. Names stay, so that stack traces can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  legalComments: 'external',
  // CommonJS dependencies load Node's own modules with require, which an ES module lacks.
  banner: {
    js: "import{createRequire as bundleRequire}from'node:module';const require=bundleRequire(import.meta.url);",
  },
  logLevel: 'info',
};

for (const name of named.length > 0 ? named : ['agent', 'aggregator', 'cli']) {
  // The pieces are named by their content, so old ones would pile up and be packed.
  if (name === 'cli') rmSync(new URL('../dist/cli', import.meta.url), { recursive: true, force: true });
  await build({ ...common, ...PROGRAMS[name] });
}

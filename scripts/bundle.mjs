// Bundles each program named on the command line, or all of them, into one file under dist/.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const PROGRAMS = ['agent', 'aggregator'];

const named = process.argv.slice(2);
const unknown = named.find((name) => !PROGRAMS.includes(name));
if (unknown !== undefined) {
  console.error(`bundle: no program "${unknown}"; choose from ${PROGRAMS.join(', ')}`);
  process.exit(2);
}

await build({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: (named.length > 0 ? named : PROGRAMS).map((name) => ({ in: `${name}/main.ts`, out: name })),
  outdir: 'dist',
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
});

// Compiles the page's script and style. Plain JavaScript, since scripts/bundle.mjs loads it too.
// esbuild takes its JSX settings from client/tsconfig.json.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

function compile(entry) {
  const entryPoints = [fileURLToPath(new URL(entry, import.meta.url))];
  return buildSync({ entryPoints, bundle: true, minify: true, target: 'es2022', write: false }).outputFiles[0].text;
}

export function compileClient() {
  return { script: compile('client/main.tsx'), style: compile('client/style.css') };
}

// Compiles the page's script and style. Plain JavaScript, since the bundler loads it too.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

function compile(entry) {
  const entryPoints = [fileURLToPath(new URL(entry, import.meta.url))];
  return buildSync({ entryPoints, bundle: true, minify: true, target: 'es2022', write: false }).outputFiles[0].text;
}

export function compileClient() {
  return { script: compile('client/main.ts'), style: compile('client/style.css') };
}

/** In a bundle this module is replaced by its result, so the image needs neither esbuild nor the sources. */
export const precompilePage = {
  name: 'precompile-page',
  setup(build) {
    build.onLoad({ filter: /[\\/]page[\\/]compile\.mjs$/ }, () => ({
      contents: `export const compileClient = () => (${JSON.stringify(compileClient())});`,
    }));
  },
};

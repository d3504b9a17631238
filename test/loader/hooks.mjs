// Lets Node load TypeScript by itself. Vite reads each import through a getter, and tsx names each closure as it is
// made; both slow the model down.
import { readFile } from 'node:fs/promises';
import { transform } from 'esbuild';

export async function load(url, context, next) {
  const file = new URL(url);
  if (!file.pathname.endsWith('.ts')) return next(url, context);
  const { code } = await transform(await readFile(file), { loader: 'ts', sourcefile: url, sourcemap: 'inline' });
  return { format: 'module', source: code, shortCircuit: true };
}

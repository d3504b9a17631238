// Bundles the two child processes.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

/** As scripts/bundle.mjs does for the image. The page's shell is left out, as nothing here asks for it. */
export async function bundlePrograms(outdir: string): Promise<void> {
  await build({
    entryPoints: [pathOf('subject.ts'), pathOf('load.ts')],
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    banner: {
      js: "import{createRequire as bundleRequire}from'node:module';const require=bundleRequire(import.meta.url);",
    },
    plugins: [
      {
        name: 'no-page',
        setup: ({ onLoad }) =>
          onLoad({ filter: /[\\/]page[\\/]compile\.mjs$/ }, () => ({ contents: 'export function compileClient() {}' })),
      },
    ],
  });
}

/** The flags that the image gives to Node. */
export function imageFlags(): string[] {
  const entrypoint = /^ENTRYPOINT (.*)$/m.exec(readFileSync(pathOf('../../../Dockerfile.aggregator'), 'utf8'))?.[1];
  return (JSON.parse(entrypoint ?? '[]') as string[]).filter((word) => word.startsWith('--'));
}

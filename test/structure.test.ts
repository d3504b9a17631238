// Imports point one way: between files, between folders, and between the trees that folders head.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const PARTS = ['proto', 'runtime', 'core', 'agent', 'aggregator', 'cli', 'demo', 'deploy'];

const sources = PARTS.flatMap((part) =>
  readdirSync(join(ROOT, part), { recursive: true, encoding: 'utf8' }).map((name) => join(part, name)),
).filter((file) => /\.(tsx?|mjs)$/.test(file) && !file.endsWith('.test.ts'));

/** Pairs of the importing file and the imported one. Imports of types count too. */
const imports = sources.flatMap((file) =>
  [...readFileSync(join(ROOT, file), 'utf8').matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)].map(([, path]) => [
    file,
    join(dirname(file), path),
  ]),
);

function findCircle(pairs) {
  const next = new Map();
  for (const [from, to] of pairs) if (from !== to) next.set(from, (next.get(from) ?? new Set()).add(to));
  const cleared = new Set();
  function walk(place, path) {
    if (path.includes(place)) return [...path.slice(path.indexOf(place)), place].join(' → ');
    if (cleared.has(place)) return undefined;
    for (const to of next.get(place) ?? []) {
      const circle = walk(to, [...path, place]);
      if (circle) return circle;
    }
    cleared.add(place);
    return undefined;
  }
  return [...next.keys()].map((place) => walk(place, [])).find(Boolean);
}

/** The two entries of the deepest folder that holds both files. */
function siblings(pair) {
  const [from, to] = pair.map((file) => file.split('/'));
  const depth = from.findIndex((name, index) => name !== to[index]) + 1;
  return [from, to].map((path) => path.slice(0, depth).join('/'));
}

test('a circle is found and shown', () => {
  const pairs = ['ab', 'bc', 'cd', 'db'].map((pair) => [...pair]);
  expect(findCircle(pairs)).toBe('b → c → d → b');
  expect(imports).toContainEqual(['aggregator/main.ts', 'aggregator/aggregator.ts']);
});

test.each([
  ['file', (pair) => pair],
  ['folder', (pair) => pair.map(dirname)],
  ['folder, taken with all that it holds,', siblings],
])('no %s is in an import circle', (_, placesOf) => {
  expect(findCircle(imports.map(placesOf))).toBeUndefined();
});

test('the core never reads the clock', () => {
  const readsClock = (file) => /Date\.now|new Date\(\)/.test(readFileSync(join(ROOT, file), 'utf8'));
  expect(sources.filter(readsClock)).toContain('cli/check/check.ts');
  expect(sources.filter((file) => file.startsWith('core/') && readsClock(file))).toEqual([]);
});

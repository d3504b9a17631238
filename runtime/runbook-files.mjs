// Plain JavaScript, since scripts/bundle.mjs loads it too, and puts its result in its place.
import { readdirSync, readFileSync } from 'node:fs';

const FOLDER = new URL('../docs/causes/', import.meta.url);

export function readRunbookFiles() {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith('.md'));
  return Object.fromEntries(
    files.sort().map((file) => [file.slice(0, -3), readFileSync(new URL(file, FOLDER), 'utf8')]),
  );
}

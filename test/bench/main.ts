// `npm run bench -- [PART...] [--option=value...]`: runs the named parts, or all, one after another.
import { readdirSync } from 'node:fs';

/** A part is a module beside this one. It prints a Markdown table of target, measured and met. */
interface Part {
  run(args: string[]): Promise<void>;
}

const here = new URL('.', import.meta.url);
const known = readdirSync(here)
  .filter((file) => /^[a-z-]+\.ts$/.test(file) && file !== 'main.ts')
  .map((file) => file.slice(0, -'.ts'.length));

// Everything from the first option on belongs to the parts.
const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith('-'));
const named = firstOption < 0 ? words : words.slice(0, firstOption);
const args = words.slice(named.length);

const unknown = named.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`No such part: ${unknown.join(', ')}. The parts are: ${known.join(', ')}.`);
  process.exit(2);
}

for (const name of named.length > 0 ? named : known) {
  const part: Partial<Part> = await import(new URL(`${name}.ts`, here).href);
  // A module without `run` is shared by the parts.
  if (!part.run) continue;
  console.log(`\n## ${name}\n`);
  await part.run(args);
}

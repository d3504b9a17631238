// npm run fuzz -- [SECONDS] [--seed SEED] [--only WORDS]
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import fc from 'fast-check';
import { TARGETS } from './targets.ts';

const SHRINK_MS = 10_000;

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string' }, only: { type: 'string', default: '' } },
});
const seconds = Number(positionals[0] ?? 60);
const targets = new Set(TARGETS.filter(({ name }) => name.includes(values.only)));
if (!(seconds > 0) || !Number.isInteger(Number(values.seed ?? 0)) || targets.size === 0) {
  console.error('Usage: npm run fuzz -- [SECONDS] [--seed SEED] [--only "part of a property\'s name"]');
  process.exit(2);
}

const endsAt = performance.now() + seconds * 1000;
let cases = 0;
let failures = 0;
do {
  const seed = Number(values.seed ?? randomInt(2 ** 31));
  for (const target of targets) {
    const result = await fc.check(target.property, { seed, numRuns: target.runs, interruptAfterTimeLimit: SHRINK_MS });
    cases += result.numRuns;
    if (!result.failed) continue;
    failures++;
    targets.delete(target);
    console.error(`FAILED: ${target.name}\n  npm run fuzz -- --seed ${seed} --only "${target.name}"`);
    console.error(`  input: ${fc.stringify(result.counterexample).slice(0, 2000)}\n`, result.errorInstance);
  }
} while (values.seed === undefined && targets.size > 0 && performance.now() < endsAt);
console.log(`${cases} cases; ${failures} properties failed`);
process.exitCode = failures > 0 ? 1 : 0;

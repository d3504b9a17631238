import { parseArgs } from 'node:util';
import { SCENARIOS } from './catalogue.ts';
import { IMAGES, type Image } from './deploy.ts';
import type { Scenario } from './scenario.ts';

export const USAGE =
  'usage: npm run test:cluster -- [SCENARIO...] [--ci] [--shard I/N] [--list] [--record] [--commands] [--reuse [--rebuild [agent|aggregator]]]';

export interface Options {
  scenarios: Scenario[];
  /** The scenarios were given by name. */
  byName: boolean;
  list: boolean;
  record: boolean;
  commands: boolean;
  reuse: boolean;
  rebuild: Image[];
}

function named(name: string): Scenario {
  const scenario = SCENARIOS.find((candidate) => candidate.name === name);
  if (!scenario) throw new Error(`no scenario "${name}"; --list shows them`);
  return scenario;
}

/** Deals the scenarios out in turn, since neighbours in the catalogue take about as long as each other. */
function share(scenarios: Scenario[], shard = '1/1'): Scenario[] {
  const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new Error(`--shard takes I/N with I from 1 to N, not "${shard}"`);
  return scenarios.filter((_, position) => position % count === index - 1);
}

export function parseOptions(args: string[]): Options {
  const flag = { type: 'boolean', default: false } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ci: flag,
      list: flag,
      record: flag,
      commands: flag,
      reuse: flag,
      rebuild: flag,
      shard: { type: 'string' },
    },
  });
  if (values.rebuild && !values.reuse) throw new Error('--rebuild needs --reuse: a fresh lab always builds');

  const images = values.rebuild ? IMAGES.filter((image) => positionals.includes(image)) : [];
  const names = positionals.filter((name) => !images.some((image) => image === name));
  if (values.ci && names.length > 0) throw new Error('give either --ci or names of scenarios');
  const unnamed = SCENARIOS.filter((scenario) => (values.ci ? scenario.ci : values.list || !scenario.shortForm));

  return {
    scenarios: share(names.length > 0 ? names.map(named) : unnamed, values.shard),
    byName: names.length > 0,
    list: values.list,
    record: values.record,
    commands: values.commands,
    reuse: values.reuse,
    rebuild: values.rebuild && images.length === 0 ? [...IMAGES] : images,
  };
}

// Keeps docs/config.md true.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { applyConfig } from './live-settings.ts';
import { parseConfig } from './parse.ts';

const PAGE = readFileSync(new URL('../../docs/config.md', import.meta.url), 'utf8');
const ROWS = [...PAGE.matchAll(/^\| `(.+?)` *\|(.+)\|$/gm)].map(([, key, rest]) => ({
  key,
  cells: rest.split('|').map((cell) => cell.trim().replaceAll('`', '')),
}));
const SETTINGS = ROWS.filter(({ key }) => !key.includes('[]')).map(({ key, cells: [usual, limit] }) => ({
  key,
  usual,
  limit,
}));
const ENTRIES = {
  outsideResolvers: '192.0.2.1',
  allowedRedirectRanges: '10.0.0.0/8',
  names: { name: 'a.test' },
  targets: { tcp: 'a.test:1' },
  mutes: { node: 'a', reason: 'r' },
};

const yamlOf = (key, value) =>
  key
    .split('.')
    .reduceRight((inner, part) => `{${part.replace('[]', '')}: ${part.endsWith('[]') ? `[${inner}]` : inner}}`, value);
const problemsOf = (key, value) => parseConfig(yamlOf(key, value)).problems?.join('\n') ?? '';

/** The schema lists the keys of a section when it meets a stray one. */
function keysUnder(prefix) {
  const known = /here they are (.+)/.exec(problemsOf(`${prefix}stray`, 0))?.[1].split(', ') ?? [];
  return known.flatMap((name) => {
    const key = prefix + name;
    const inner = keysUnder(`${key}.`);
    return inner.length > 0 ? inner : [key, ...keysUnder(`${key}[].`)];
  });
}

test('it lists exactly the keys of the schema', () => {
  expect(keysUnder('')).toContain('mutes[].until');
  expect(ROWS.map(({ key }) => key).sort()).toEqual(keysUnder('').sort());
});

test('its example is valid', () => {
  expect(parseConfig(/```yaml\n(.+?)```/s.exec(PAGE)[1])).toHaveProperty('config.mutes');
});

test.each(SETTINGS)('$key defaults to $usual', ({ key, usual }) => {
  expect(applyConfig(DEFAULT_SETTINGS, parseConfig(yamlOf(key, usual)).config)).toEqual(DEFAULT_SETTINGS);
});

test.each(SETTINGS.filter(({ limit }) => limit))('$key is limited to $limit', ({ key, limit }) => {
  const tooMany = (count) => JSON.stringify(Array(count + 1).fill(ENTRIES[key] ?? 'a'));
  const beyond = limit.endsWith('entries') ? tooMany(Number.parseInt(limit, 10)) : `${'a.'.repeat(100)}test`;
  expect(problemsOf(key, beyond)).toContain(` ${limit}`);
});
